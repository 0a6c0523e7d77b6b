"""Seeded Kubernetes clusters whose objects are all valid, drawn from few names so that they often collide."""

import json

from dice import Dice
from manifests import ANNOTATION, GPU

MIG = "nvidia.com/mig-1g.10gb"
SHARED_GPU = "nvidia.com/gpu.shared"
HOSTNAME = "kubernetes.io/hostname"
ZONE = "topology.kubernetes.io/zone"
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
PLUGINS = ["ExtendedResourceToleration", "PodNodeSelector", "PodTolerationRestriction"]

NODE_LABELS = {
    "pool": ["train", "serve", "Train"],
    ZONE: ["a", "b", "c"],
    "example.com/rack": ["r1", "r2", ""],
    "example.com/generation": ["7", "8", "010", "12", "7.5", "new"],
}
POD_LABELS = {"app": ["chat", "embed", "tune"], "tier": ["gold", "free", ""]}
NAMESPACE_LABELS = {"team": ["red", "blue"], "stage": ["prod", "lab"]}
NAMESPACES = ["acme", "globex", "initech", "pinned", "lenient", "strict"]
TAINTS = {GPU: ["", "true", "present"], MIG: ["", "true"], "dedicated": ["acme", "Acme", "globex"], "repair": [""]}
EFFECTS = ["NoSchedule", "NoSchedule", "NoSchedule", "NoExecute", "PreferNoSchedule"]
CORDON = "node.kubernetes.io/unschedulable"


class Generator(Dice):
    def some(self, values, least, most):
        return self.sample(list(values), self.randint(least, most))

    def labels(self, vocabulary, probability):
        return {key: self.choice(values) for key, values in vocabulary.items() if self.chance(probability)}

    def node(self, name):
        resources = self.choice([[GPU]] * 6 + [[GPU, MIG], [GPU, MIG], [MIG], [SHARED_GPU], ["amd.com/gpu"]])
        allocatable = {"pods": "110"} | {resource: str(self.choice([1, 2, 4, 8, 8])) for resource in resources}
        status = self.choice(
            [
                {"allocatable": allocatable},
                {"capacity": allocatable},
                {"allocatable": allocatable, "capacity": allocatable | dict.fromkeys(resources, "8")},
            ]
        )
        taints = [
            {"key": key, "value": self.choice(TAINTS[key]), "effect": self.choice(EFFECTS)}
            for key in TAINTS
            if self.chance(0.4 if key == GPU else 0.12)
        ]
        if self.chance(0.04):
            taints.append({"key": "node.kubernetes.io/not-ready", "effect": self.choice(EFFECTS)})
        return {
            "apiVersion": "v1",
            "kind": "Node",
            "metadata": {"name": name, "labels": {HOSTNAME: name} | self.labels(NODE_LABELS, 0.75)},
            "spec": {"taints": taints, "unschedulable": self.chance(0.06)},
            "status": status,
        }

    def toleration(self):
        key = self.choice([*TAINTS, GPU, GPU, CORDON, ""])
        toleration = {"key": key} if key else {}
        if key not in TAINTS or self.chance(0.5):
            toleration["operator"] = "Exists"
        else:
            toleration |= self.labels({"operator": ["Equal"], "value": TAINTS[key]}, 0.7)
        toleration |= self.labels({"effect": EFFECTS}, 0.6)
        if toleration.get("effect") == "NoExecute" and self.chance(0.3):
            toleration["tolerationSeconds"] = self.choice([0, 60])
        return toleration

    def expression(self, vocabulary, operators=("In", "In", "NotIn", "Exists", "DoesNotExist")):
        key, operator = self.choice(list(vocabulary)), self.choice(operators)
        values = {"values": self.some(vocabulary[key], 1, 2)} if operator in ("In", "NotIn") else {}
        return {"key": key, "operator": operator} | values

    def node_expression(self):
        if self.chance(0.75):
            return self.expression(NODE_LABELS)
        bound = self.choice(["7", "8", "9", "010", "11", "1.5", "abc"])
        return {"key": "example.com/generation", "operator": self.choice(["Gt", "Lt"]), "values": [bound]}

    def node_term(self, nodes):
        term = {}
        if self.chance(0.88):
            term["matchExpressions"] = [self.node_expression() for _ in range(self.choice([0, 1, 1, 1, 1, 2, 2, 3]))]
        if self.chance(0.15):
            operator = self.choice(["In", "NotIn"])
            term["matchFields"] = [{"key": "metadata.name", "operator": operator, "values": [self.choice(nodes)]}]
        return term

    def label_selector(self, vocabulary):
        selector = {"matchLabels": self.labels(vocabulary, 0.5)} if self.chance(0.5) else {}
        return selector | ({"matchExpressions": [self.expression(vocabulary)]} if self.chance(0.5) else {})

    def repelling_term(self):
        term = {"topologyKey": self.choice([HOSTNAME, HOSTNAME, ZONE, "example.com/rack"])}
        if self.chance(0.92):
            term["labelSelector"] = self.label_selector(POD_LABELS)
            key = self.choice(list(POD_LABELS))
            if self.chance(0.4) and key not in str(term["labelSelector"]):
                term[self.choice(["matchLabelKeys", "mismatchLabelKeys"])] = [key]
        if self.chance(0.4):
            term["namespaces"] = self.some(NAMESPACES, 0, 3)
        if self.chance(0.5):
            term["namespaceSelector"] = self.label_selector(NAMESPACE_LABELS)
        return term

    def container(self, name, resource, counts):
        count = self.choice(counts)
        amount = self.choice([count, count, str(count), f"{count * 1000}m"])
        sections = self.choice([["limits"], ["limits", "requests"]])
        return {"name": name, "image": "app:1", "resources": {section: {resource: amount} for section in sections}}

    def containers(self, counts):
        resource = self.choice([GPU] * 12 + [MIG, MIG, SHARED_GPU, "amd.com/gpu"])
        spec = {"containers": [self.container("main", resource, counts)]}
        if self.chance(0.15):
            spec["containers"].append(self.container("second", self.choice([resource, GPU, MIG]), [0, 1, 1]))
        if self.chance(0.2):
            spec["initContainers"] = [
                self.container(f"init{index}", resource, counts) | self.labels({"restartPolicy": ["Always"]}, 0.5)
                for index in range(self.randint(1, 3))
            ]
        return spec

    def pod(self, name, nodes, is_neighbour):
        """A neighbour fits many nodes and repels many pods, which is what a question about pairs needs."""
        selective = 0.15 if is_neighbour else 0.4
        spec = self.containers([1, 1, 1, 1, 2] if is_neighbour else [0, 1, 1, 1, 1, 1, 2, 2, 4, 8])
        spec["tolerations"] = [self.toleration() for _ in range(self.randint(0, 4))]
        if is_neighbour and self.chance(0.7):
            spec["tolerations"] = [{"operator": "Exists"}]
        if self.chance(selective):
            spec["nodeSelector"] = self.labels(NODE_LABELS, 0.25)
        if self.chance(selective / 2):
            spec["runtimeClassName"] = self.choice(["nvidia", "fenced", "tolerant"])
        affinity = spec["affinity"] = {}
        if self.chance(selective):
            terms = [self.node_term(nodes) for _ in range(self.randint(1, 3))]
            affinity["nodeAffinity"] = {REQUIRED: {"nodeSelectorTerms": terms}}
        if self.chance(0.1):
            preferred = [{"weight": 100, "preference": {"matchExpressions": [self.expression(NODE_LABELS)]}}]
            affinity.setdefault("nodeAffinity", {})[REQUIRED.replace("required", "preferred")] = preferred
        if self.chance(0.7 if is_neighbour else 0.1):
            affinity["podAntiAffinity"] = {REQUIRED: [self.repelling_term() for _ in range(self.randint(1, 2))]}
        namespace = self.choice(NAMESPACES[:3] * (4 if is_neighbour else 2) + NAMESPACES[3:])
        metadata = {"name": name, "namespace": namespace, "labels": self.labels(POD_LABELS, 0.75)}
        return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}

    def namespace(self, name):
        def tolerations(count):
            return [self.toleration() for _ in range(count)]

        annotations = {}
        if name == "pinned":
            keys = self.choices(list(NODE_LABELS)[:2], k=self.randint(1, 2))
            annotations["node-selector"] = ", ".join(f"{key}={self.choice(NODE_LABELS[key])}" for key in keys)
        if name == "lenient":
            annotations["defaultTolerations"] = json.dumps(tolerations(2))
        if name == "strict":
            # Every pod is given the first two, so a list without them admits no pod at all.
            usual = ["node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable", *self.some(TAINTS, 2, 4)]
            allowed = [{"key": key, "operator": "Exists"} for key in usual] + tolerations(2)
            annotations["tolerationsWhitelist"] = json.dumps(allowed)
        metadata = {
            "name": name,
            "labels": self.labels(NAMESPACE_LABELS, 0.7),
            "annotations": {ANNOTATION + key: value for key, value in annotations.items()},
        }
        return {"apiVersion": "v1", "kind": "Namespace", "metadata": metadata}

    def runtime_classes(self):
        schedulings = {
            "nvidia": {},
            "fenced": {"nodeSelector": {"pool": self.choice(NODE_LABELS["pool"])}, "tolerations": [self.toleration()]},
            "tolerant": {"tolerations": [{"key": GPU, "operator": "Exists"}]},
        }
        head = {"apiVersion": "node.k8s.io/v1", "kind": "RuntimeClass", "handler": "nvidia"}
        return [head | {"metadata": {"name": name}, "scheduling": each} for name, each in schedulings.items()]


def scenario(seed, nodes, pods, pair_nodes, pair_pods):
    """The low bits of the seed switch the admission plugins on, so eight seeds in a row cover every combination."""
    draw = Generator(seed)
    names = [f"node-{index}" for index in range(nodes)]
    return {
        "admission": [plugin for bit, plugin in enumerate(PLUGINS) if seed >> bit & 1],
        "objects": [*map(draw.namespace, NAMESPACES), *draw.runtime_classes(), *map(draw.node, names)],
        "pods": [draw.pod(f"pod-{index}", names, index < pair_pods) for index in range(pods)],
        "pair_nodes": names[:pair_nodes],
        "pair_pods": [f"pod-{index}" for index in range(pair_pods)],
    }
