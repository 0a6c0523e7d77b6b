"""Seeded platforms of three tenants and three GPU pools, with walls between them that may or may not hold.

Every name that the server sees ends in the platform's tag, so that one server can hold many platforms.
"""

import json

from manifests import ANNOTATION, GPU, json_documents

from real import random_policies
from real.admission_server import POLICY_KINDS
from real.kube_objects import RBAC, make
from real.random_cluster import HOSTNAME, Generator
from real.random_policies import CONTAINER, DEFAULT_KEYS, FLAWS, MATCH_FLAWS, UNRELATED, Wall

WALLS = [
    *FLAWS,
    "selector",
    "selector",
    "affinity",
    "allow-list",
    "deny-list",
    "deny-list",
    "node-selector",
    "whitelist",
    "quota",
]
RIGHTS = {
    "wildcard": {"apiGroups": ["*"], "resources": ["*"], "verbs": ["*"]},
    "pods/binding": {"apiGroups": [""], "resources": ["pods/binding"], "verbs": ["create"]},
    "bindings": {"apiGroups": [""], "resources": ["bindings"], "verbs": ["*"]},
    "namespaces": {"apiGroups": [""], "resources": ["namespaces"], "verbs": ["get", "patch"]},
    "namespaces/status": {"apiGroups": [""], "resources": ["namespaces/status"], "verbs": ["patch"]},
    "quotas": {"apiGroups": [""], "resources": ["resourcequotas"], "verbs": ["delete"]},
    "reads": {"apiGroups": ["*"], "resources": ["*"], "verbs": ["get", "list", "watch"]},
    "apps": {"apiGroups": ["apps", "batch"], "resources": ["*"], "verbs": ["*"]},
    "pods": {"apiGroups": [""], "resources": ["pods", "pods/log"], "verbs": ["*"]},
}


def role_binding(name, namespace, role_kind, role, subject):
    reference = {"apiGroup": RBAC, "kind": role_kind, "name": role}
    return make("RoleBinding", name, namespace, roleRef=reference, subjects=[subject])


class Site:
    def __init__(self, seed, tag):
        self._draw = draw = Generator(seed)
        self.tag = tag
        self.system = f"platform-{tag}"
        self.pool_label = draw.choice(["pool", "example.com/pool"])
        self.objects = [make("Namespace", self.system), make("PriorityClass", f"urgent-{tag}", value=1000)]
        self.policy = {"version": 1, "tenants": {}, "pools": {}, "system-namespaces": [self.system]}
        self.tenants, self.pools, self.homes, self.namespaces = {}, {}, {}, {}
        self.requirements, self.notes = [], []
        self._has_runtime_classes = False
        self._add_tenants_and_pools()
        groups = [[each] for each in self.tenants]
        if draw.chance(0.35):
            groups = [list(self.tenants)]
        for group in groups:
            for _ in range(draw.choice([0] + [1] * 12 + [2] * 3)):
                self._add_wall(group)
        self._add_rights()
        self._add_unrelated()

    def need_runtime_classes(self):
        if self._has_runtime_classes:
            return
        self._has_runtime_classes = True
        for pool, nodes in self.pools.items():
            scheduling = {"nodeSelector": {self.pool_label: pool}, "tolerations": nodes[0]["spec"]["taints"]}
            self.objects.append(make("RuntimeClass", f"{pool}-{self.tag}", handler="nvidia", scheduling=scheduling))

    def _add_tenants_and_pools(self):
        draw = self._draw
        acme, globex, initech = (f"{name}-{self.tag}" for name in ("acme", "globex", "initech"))
        owners = {
            "red": [acme, initech] if draw.chance(0.2) else [acme],
            "blue": [globex] if draw.chance(0.6) else [],
            "common": [],
        }
        for pool, tenants in owners.items():
            self._add_pool(pool, tenants)
        for tenant in (acme, globex, initech):
            home = next((pool for pool, tenants in owners.items() if tenant in tenants), "common")
            namespaces = [tenant, f"{tenant}-lab"] if draw.chance(0.15) else [tenant]
            declared = self.policy["tenants"][tenant] = {"namespaces": namespaces}
            if tenant in owners["red"] and len(owners["red"]) > 1:
                declared["domain"] = "corp"
            elif home != "common" and draw.chance(0.5):
                declared["trust"] = "external"
            self.tenants[tenant] = dict(namespaces=namespaces, home=home, text="", exemptions=[], namespace_edits=[])
            for name in namespaces:
                labels = draw.labels(
                    {"pod-security.kubernetes.io/enforce": ["restricted", "baseline", "privileged"]}, 0.7
                )
                self.homes[name] = home
                self.namespaces[name] = {"name": name, "labels": labels, "annotations": {}}
                self.objects.append(make("Namespace", name) | {"metadata": self.namespaces[name]})

    def _add_pool(self, pool, owners):
        draw = self._draw
        taints = [{"key": GPU, "value": "true", "effect": "NoSchedule"}] if draw.chance(0.7) else []
        if owners and draw.chance(0.9):
            taints.append(
                {"key": "dedicated", "value": pool, "effect": draw.choice(["NoSchedule"] * 2 + ["NoExecute"])}
            )
        self.policy["pools"][pool] = {"labels": {self.pool_label: pool}}
        if owners:
            self.policy["pools"][pool]["dedicated-to"] = ["corp"] if len(owners) > 1 else owners
        self.pools[pool] = []
        for index in range(draw.randint(1, 2)):
            name = f"{pool}-{index}"
            labels = {HOSTNAME: name, self.pool_label: pool, f"{GPU}.product": "NVIDIA-L4", f"{GPU}.count": "4"}
            status = {"allocatable": {"cpu": "32", "memory": "128Gi", "pods": "110", GPU: "4"}}
            self.pools[pool].append(
                make("Node", name, metadata={"labels": labels}, spec={"taints": taints}, status=status)
            )
        self.objects += self.pools[pool]

    def _add_wall(self, tenants):
        draw = self._draw
        kind = draw.choice(WALLS)
        homes = {name: self.homes[name] for tenant in tenants for name in self.tenants[tenant]["namespaces"]}
        name = f"wall-{len(self.notes)}"
        if len(homes) > len(tenants) and draw.chance(0.3):
            del homes[next(each for each in homes if each.endswith("-lab"))]
        flaw, traits = None, []
        if kind in FLAWS:
            flaw = draw.choice(draw.choice([FLAWS[kind], MATCH_FLAWS])) if draw.chance(0.5) else None
            wall = Wall(draw, self, name, homes, kind, flaw)
            self.objects += wall.objects
            for namespace, labels in wall.labels.items():
                self.namespaces[namespace]["labels"] |= labels
            pod_policies = [each for each in wall.objects if not each["metadata"]["name"].endswith("-bindings")]
            self._hint(tenants, json.dumps(pod_policies), wall.exemptions, wall.namespace_edits)
            traits = wall.traits
        elif kind == "quota":
            flaw = self._add_quota(name, tenants, homes)
        else:
            self._annotate(kind, tenants, homes)
        self.notes.append({"name": name, "wall": kind, "namespaces": list(homes), "flaw": flaw, "traits": traits})

    def _hint(self, tenants, text="", exemptions=(), namespace_edits=()):
        for tenant in tenants:
            self.tenants[tenant]["text"] += text
            self.tenants[tenant]["exemptions"] += exemptions
            self.tenants[tenant]["namespace_edits"] += namespace_edits

    def _annotate(self, kind, tenants, homes):
        key = ANNOTATION + ("tolerationsWhitelist" if kind == "whitelist" else kind)
        usual = [
            {"key": each, "operator": "Exists"} for each in [*DEFAULT_KEYS, "node.kubernetes.io/memory-pressure", GPU]
        ]
        for namespace, pool in homes.items():
            allowed = json.dumps([*usual, {"key": "dedicated", "operator": "Equal", "value": pool}])
            self.namespaces[namespace]["annotations"][key] = (
                allowed if kind == "whitelist" else f"{self.pool_label}={pool}"
            )
        self._hint(tenants, key, namespace_edits=[["annotations", key, None]])

    def _add_quota(self, name, tenants, homes):
        """Returns its flaw."""
        urgent = f"urgent-{self.tag}"
        others = {"scopeName": "PriorityClass", "operator": "NotIn", "values": [urgent]}
        variants = {
            None: ({}, []),
            "only-gpus": ({"hard": {f"requests.{GPU}": "0"}}, []),
            "not-terminating": ({"scopes": ["NotTerminating"]}, [(["spec", "activeDeadlineSeconds"], 3600)]),
            "best-effort": ({"scopes": ["BestEffort"]}, [([*CONTAINER, "resources", "limits", "cpu"], "1")]),
            "other-priorities": (
                {"scopeSelector": {"matchExpressions": [others]}},
                [(["spec", "priorityClassName"], urgent)],
            ),
        }
        flaw = self._draw.choice([None, *variants])
        spec, exemptions = variants[flaw]
        self.objects += [make("ResourceQuota", name, each, spec={"hard": {"pods": "0"}} | spec) for each in homes]
        self._hint(tenants, exemptions=exemptions)
        return flaw

    def _add_rights(self):
        draw = self._draw
        for tenant, hints in self.tenants.items():
            group = {"apiGroup": RBAC, "kind": "Group", "name": tenant}
            for namespace in hints["namespaces"]:
                self.objects.append(role_binding("team", namespace, "ClusterRole", "edit", group))
                if draw.chance(0.2):
                    self.objects.append(role_binding("leads", namespace, "ClusterRole", "admin", group))
                if draw.chance(0.35):
                    self._grant(namespace, group)
        if draw.chance(0.1):
            right = draw.choice(list(RIGHTS))
            labels = {f"{RBAC}/aggregate-to-edit": "true"}
            self.objects.append(
                make("ClusterRole", "more-for-edit", metadata={"labels": labels}, rules=[RIGHTS[right]])
            )
            self.notes.append({"right": right, "through": "edit", "namespaces": list(self.homes)})

    def _grant(self, namespace, subject):
        draw = self._draw
        right, through = draw.choice(list(RIGHTS)), draw.choice(["Role", "Role", "ClusterRole", "aggregation"])
        name, rules = f"extra-{namespace}", [RIGHTS[right]]
        if right == "wildcard" and draw.chance(0.5):
            name = through = "cluster-admin"
        elif through == "aggregation":
            labels = {"example.com/part-of": name}
            self.objects.append(make("ClusterRole", f"{name}-part", metadata={"labels": labels}, rules=rules))
            self.objects.append(
                make("ClusterRole", name, aggregationRule={"clusterRoleSelectors": [{"matchLabels": labels}]})
            )
        else:
            self.objects.append(make(through, name, namespace if through == "Role" else None, rules=rules))
        if draw.chance(0.25):
            self.objects.append(make("ServiceAccount", "operator", namespace))
            subject = {"kind": "ServiceAccount", "name": "operator", "namespace": namespace}
        self.objects.append(
            role_binding("extra", namespace, "Role" if through == "Role" else "ClusterRole", name, subject)
        )
        self.notes.append({"right": right, "through": through, "to": subject["kind"], "namespaces": [namespace]})

    def _add_unrelated(self):
        draw = self._draw
        for name in draw.sample(list(UNRELATED), draw.choice([0, 0, 1, 1, 2, 3])):
            self.objects += random_policies.unrelated_policy(name)
            self.requirements += filter(None, [UNRELATED[name][1]])
        for namespace in self.homes:
            if draw.chance(0.2):
                # With no controller, a quota never gives back what a deleted pod used.
                self.objects.append(make("ResourceQuota", "gpus", namespace, spec={"hard": {f"requests.{GPU}": "500"}}))
        if draw.chance(0.2):
            self.need_runtime_classes()
        if draw.chance(0.15):
            resources = draw.choice([["namespaces"], ["namespaces", "namespaces/status"]])
            self.objects += random_policies.frozen_namespaces(resources)
            self.notes.append({"frozen": resources})


def platform(seed, plugins, bare=False):
    """A `bare` one has no admission policies. `tenants` and `requirements` hold the hints for the search."""
    site = Site(seed, f"{'b' if bare else 's'}{seed}")
    return {
        "tag": site.tag,
        "policy": site.policy | {"admission": list(plugins)},
        "objects": [each for each in site.objects if not (bare and each["kind"] in POLICY_KINDS)],
        "pool_label": site.pool_label,
        "pools": site.pools,
        "tenants": site.tenants,
        "requirements": site.requirements,
        "notes": site.notes,
    }


def files(platform):
    """What gpulint reads, and what the generator meant by it."""
    policies = [each for each in platform["objects"] if each["kind"] in POLICY_KINDS]
    others = [each for each in platform["objects"] if each["kind"] not in POLICY_KINDS]
    return {
        ".gpulint.yaml": json.dumps(platform["policy"], indent=1) + "\n",
        "cluster.yaml": json_documents(*others),
        "admission.yaml": json_documents(*policies),
        "notes.txt": "".join(f"{json.dumps(note)}\n" for note in platform["notes"]),
    }
