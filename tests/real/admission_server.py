"""Puts platforms into the real kube-apiserver side by side, and waits until admission has seen each change.

It also does what the absent controller manager would: it aggregates roles, and fills in the status of quotas.
"""

import copy
import itertools
import threading

from manifests import put

from real import kube_objects as kube
from real.kube_api import Api, wait_until
from real.kube_objects import MUTATING, NAME_LABEL, VALIDATING, collection_of, make, path_of

FLAGS = [
    "--authorization-mode=RBAC",
    "--feature-gates=MutatingAdmissionPolicy=true",
    f"--runtime-config={kube.ADMISSION}/v1beta1=true",
    "--enable-priority-and-fairness=false",
]
BINDINGS = [f"{VALIDATING}Binding", f"{MUTATING}Binding"]
POLICY_KINDS = [*BINDINGS, VALIDATING, MUTATING]
BARRIER = "barrier"


def aggregated_rules(role, roles):
    selectors = [each["matchLabels"] for each in role.get("aggregationRule", {}).get("clusterRoleSelectors", [])]
    if not selectors:
        return role["rules"]
    parts = [each for each in roles if any(s.items() <= each["metadata"].get("labels", {}).items() for s in selectors)]
    return [rule for part in parts for rule in aggregated_rules(part, roles)]


def confined(item, platform):
    """A copy of a policy or its binding that acts on this platform only, and there as the original does."""
    item = copy.deepcopy(item)
    item["metadata"]["name"] += f".{platform['tag']}"
    put(item, ["metadata", "labels", "temporary"], "true")
    if item["kind"] in BINDINGS:
        item["spec"]["policyName"] += f".{platform['tag']}"
        names = [each["metadata"]["name"] for each in platform["objects"] if each["kind"] == "Namespace"]
        selector = item["spec"].setdefault("matchResources", {}).setdefault("namespaceSelector", {})
        selector.setdefault("matchExpressions", []).append(kube.requirement(NAME_LABEL, "In", *names))
    return item


class Server:
    def __init__(self):
        self.api = Api()
        self._turns = itertools.count(1)
        self._settling = threading.Lock()
        self._built_in_roles = self.api("GET", collection_of(make("ClusterRole", "")))["items"]
        self._create_barrier()

    def create(self, item):
        self.api("POST", collection_of(item), item)
        if item["kind"] == "ResourceQuota":
            status = {"hard": item["spec"]["hard"], "used": dict.fromkeys(item["spec"]["hard"], "0")}
            self.api("PATCH", f"{path_of(item)}/status", {"status": status})

    def install(self, platform, objects):
        """Nodes are left out, since admission never reads them."""
        roles = self._built_in_roles + [each for each in objects if each["kind"] == "ClusterRole"]
        bound = {each["roleRef"]["name"] for each in objects if each.get("roleRef", {}).get("kind") == "ClusterRole"}
        for role in roles:
            if role["metadata"]["name"] in bound:
                name = f"{role['metadata']['name']}.{platform['tag']}"
                self.create(make("ClusterRole", name, rules=aggregated_rules(role, roles)))
        for item in sorted(objects, key=lambda each: each["kind"] != "Namespace"):
            if item["kind"] in POLICY_KINDS:
                item = confined(item, platform)
            elif item.get("roleRef", {}).get("kind") == "ClusterRole":
                item = item | {"roleRef": item["roleRef"] | {"name": f"{item['roleRef']['name']}.{platform['tag']}"}}
            if item["kind"] not in ("Node", "ClusterRole"):
                self.create(item)

    def remove_policies(self):
        """Every request is matched against every policy, so old ones would slow the run down."""
        for kind in POLICY_KINDS:
            self.api("DELETE", collection_of(make(kind, "")) + "?labelSelector=temporary")

    def await_policies(self):
        """Changes of one kind arrive in order. So add policies that together refuse a probe, and wait until they do."""
        name = f"turn-{next(self._turns)}"
        match = {"matchConstraints": kube.matching(["pods"]) | {"objectSelector": {"matchLabels": {name: ""}}}}
        marks = {"mutations": [kube.json_patch("/spec/hostname", "'marked'")]}
        refuses = {"validations": [{"expression": "!has(object.spec.hostname)", "message": "marked"}]}
        for kind, spec in ((MUTATING, marks), (VALIDATING, refuses)):
            for item in kube.policy_with_binding(kind, name, match | spec, {}):
                put(item, ["metadata", "labels", "temporary"], "true")
                self.create(item)
        probe = kube.restricted_pod(name, BARRIER)
        put(probe, ["metadata", "labels", name], "")
        wait_until(lambda: self._refusal(probe).endswith("marked"), "the policies")
        self.settle()

    def settle(self):
        """Waits until admission has seen every earlier change to a Namespace, a ConfigMap or a ResourceQuota."""
        with self._settling:
            turn = str(next(self._turns))
            full = {"count/secrets": turn}
            self.api("PATCH", path_of(make("Namespace", BARRIER)), {"metadata": {"labels": {"turn": turn}}})
            self.api("PATCH", path_of(make("ConfigMap", BARRIER, BARRIER)), {"data": {"turn": turn}})
            quota = path_of(make("ResourceQuota", BARRIER, BARRIER))
            self.api("PATCH", f"{quota}/status", {"status": {"hard": full, "used": full}})
            probe = make("Secret", turn, BARRIER)
            endings = tuple(f"limited: count/secrets={each}" for each in (turn, f"{turn[:-3]}k"))
            wait_until(lambda: self._refusal(probe).endswith(endings), "a change")

    def _refusal(self, item):
        return self.api.send("POST", collection_of(item) + "?dryRun=All", item)[1].get("message", "")

    def _create_barrier(self):
        """A Secret gets as far as the quota only if the Namespace and the ConfigMap both hold its name."""
        self.create(make("Namespace", BARRIER))
        self.create(make("ConfigMap", BARRIER, BARRIER))
        self.create(make("ResourceQuota", BARRIER, BARRIER, spec={"hard": {"count/secrets": "0"}}))
        expression = (
            "namespaceObject.metadata.labels.turn == object.metadata.name && params.data.turn == object.metadata.name"
        )
        spec = {
            "paramKind": {"apiVersion": "v1", "kind": "ConfigMap"},
            "matchConstraints": kube.matching(["secrets"])
            | {"namespaceSelector": {"matchLabels": {NAME_LABEL: BARRIER}}},
            "validations": [{"expression": expression}],
        }
        binding = {"paramRef": {"name": BARRIER, "namespace": BARRIER, "parameterNotFoundAction": "Deny"}}
        for item in kube.policy_with_binding(VALIDATING, BARRIER, spec, binding):
            self.create(item)
