"""Seeded small platforms: GPU pools, tenants, what admission does for each, and a few sound workloads.

Each tenant has a home pool, which its pods and its namespace's settings mostly name, so that many walls hold.
"""

import json
from dataclasses import dataclass, field

from dice import Dice
from manifests import ANNOTATION, GPU, HARDENED, resource, yaml_documents

TENANTS = ["acme", "globex", "initech"]
POOLS = ["a", "b", "c"]
MIG = "nvidia.com/mig-3g.40gb"
PLUGINS = ["PodNodeSelector", "PodTolerationRestriction", "ExtendedResourceToleration"]
# Kubernetes gives these to pods, so a whitelist without them admits none.
USUAL_TOLERATIONS = [
    {"key": f"node.kubernetes.io/{key}", "operator": "Exists"}
    for key in ("not-ready", "unreachable", "memory-pressure")
]
SLURM_SETTINGS = """ClusterName=hpc
SlurmctldHost=ctl
SelectType=select/cons_tres
ProctrackType=proctrack/cgroup
TaskPlugin=task/cgroup
PrologFlags=Contain
JobContainerType=job_container/tmpfs
PrivateData=all
AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageEnforce=associations,limits,qos
AccountingStorageTRES=gres/gpu
GresTypes=gpu,shard,mps
"""


@dataclass
class Pool:
    name: str
    mechanism: str
    taints: list

    @property
    def resource(self):
        return MIG if self.mechanism == "mig" else GPU

    @property
    def tolerations(self):
        return [{"key": taint["key"], "operator": "Exists"} for taint in self.taints]


@dataclass
class Platform:
    name: str
    policy: dict
    pools: list = field(default_factory=list)
    objects: list = field(default_factory=list)
    slurm_files: dict = field(default_factory=dict)

    @property
    def namespaces(self):
        return [each["metadata"]["name"] for each in self.objects if each["kind"] == "Namespace"]

    def files(self, **policy):
        """One file for each kind, and the policy with these keys added."""
        by_kind = {}
        for each in self.objects:
            by_kind.setdefault(each["kind"], []).append(each)
        files = {f"{kind}.yaml": yaml_documents(*objects) for kind, objects in by_kind.items()}
        return files | self.slurm_files | {".gpulint.yaml": json.dumps(self.policy | policy, indent=1)}


def pod_spec(limits, context=HARDENED, **scheduling):
    container = {"name": "main", "image": "app:1", "resources": {"limits": {"memory": "1Gi", **limits}}}
    return {"containers": [container | {"securityContext": context}], **scheduling}


def controller(version, kind, name, namespace, spec, metadata=None):
    return resource(version, kind, name, namespace, metadata, spec={"template": {"spec": spec}})


def node(pool):
    labels = {"pool": pool.name, f"{GPU}.product": "NVIDIA-A100-SXM4-80GB", f"{GPU}.count": "4"}
    is_sliced = pool.mechanism in ("mps", "time-slicing")
    labels |= {f"{GPU}.sharing-strategy": pool.mechanism if is_sliced else "none"}
    labels |= {f"{GPU}.replicas": "4" if is_sliced else "1", "kubernetes.io/hostname": f"{pool.name}-1"}
    offers = {pool.resource: {"whole": "4", "mig": "8"}.get(pool.mechanism, "16"), "pods": "110"}
    body = {"spec": {"taints": pool.taints}, "status": {"allocatable": offers}}
    return resource("v1", "Node", f"{pool.name}-1", metadata={"labels": labels}, **body)


def described(pool):
    """The same nodes as a pool of the policy."""
    return {
        "labels": {"pool": pool.name},
        "taints": [f"{taint['key']}={taint['value']}:{taint['effect']}" for taint in pool.taints],
        "model": "A100-80GB",
        "gpus-per-node": 4,
        "node-count": 2,
        "offers": [{"resource": pool.resource, "mechanisms": [pool.mechanism]}],
    }


def runtime_class(pool, handler):
    scheduling = {"nodeSelector": {"pool": pool.name}, "tolerations": pool.tolerations}
    return resource("node.k8s.io/v1", "RuntimeClass", f"on-{pool.name}", handler=handler, scheduling=scheduling)


def alerts():
    group = {"name": "gpu", "rules": [{"alert": "Busy", "expr": "DCGM_FI_DEV_GPU_UTIL > 90"}]}
    return resource("monitoring.coreos.com/v1", "PrometheusRule", "gpu", "kube-system", spec={"groups": [group]})


class Generator(Dice):
    def tenants(self):
        names = TENANTS[: self.randint(2, 3)]
        tenants = {name: {"trust": "external"} if self.chance(0.2) else {} for name in names}
        if self.chance(0.2):
            for name in self.sample(names, 2):
                tenants[name] = {"domain": "shared"}
        return tenants

    def pool(self, name):
        mechanism = self.choice(["whole", "whole", "mig", "mps", "time-slicing"])
        effect = self.choice(["NoSchedule", "NoSchedule", "NoExecute", "NoExecute", None])
        taints = []
        if effect:
            taints.append({"key": f"only-{name}", "value": "true", "effect": effect})
        if self.chance(0.4):
            taints.append({"key": GPU, "value": "true", "effect": "NoSchedule"})
        return Pool(name, mechanism, taints)

    def admission_annotations(self, home):
        settings = {
            "node-selector": (0.5, f"pool={home.name}"),
            "tolerationsWhitelist": (0.5, json.dumps(home.tolerations + USUAL_TOLERATIONS)),
            "defaultTolerations": (0.2, json.dumps(home.tolerations)),
        }
        return {ANNOTATION + key: value for key, (odds, value) in settings.items() if self.chance(odds)}

    def workload(self, name, namespace, pool):
        scheduling = {}
        if self.chance(0.7):
            scheduling["nodeSelector"] = {"pool": pool.name}
        if self.chance(0.9):
            scheduling["tolerations"] = pool.tolerations
        if self.chance(0.15):
            scheduling["runtimeClassName"] = f"on-{pool.name}"
        if self.chance(0.25):
            spec = pod_spec({}, self.choice([HARDENED, {"privileged": True}, {"privileged": True}]), **scheduling)
        else:
            spec = pod_spec({pool.resource: 1}, **scheduling)
        if self.chance(0.5):
            return resource("v1", "Pod", name, namespace, spec=spec)
        return controller("apps/v1", "Deployment", name, namespace, spec)

    def namespace(self, name, home, pools, annotations):
        metadata = {"annotations": annotations | self.admission_annotations(home)}
        yield resource("v1", "Namespace", name, metadata=metadata)
        yield resource("networking.k8s.io/v1", "NetworkPolicy", "deny", name, spec={"podSelector": {}})
        if self.chance(0.7):
            yield resource("v1", "ResourceQuota", "gpus", name, spec={"hard": {f"requests.{home.resource}": 1}})
        if self.chance(0.15):
            limit = {"type": "Container", self.choice(["max", "default"]): {home.resource: 1}}
            yield resource("v1", "LimitRange", "limits", name, spec={"limits": [limit]})
        for index in range(self.choice([0, 1, 1, 1, 2, 2])):
            yield self.workload(f"app{index}", name, home if self.chance(0.85) else self.choice(pools))

    def tenant(self, name, home, pools):
        yield from self.namespace(name, home, pools, {})
        if self.chance(0.2):
            yield resource("management.cattle.io/v3", "Project", f"p-{name}", "c-1", spec={"displayName": name})
            yield from self.namespace(f"{name}-dev", home, pools, {"field.cattle.io/projectId": f"c-1:p-{name}"})

    def homes(self, tenants, pools):
        """A pool for each tenant: as far as they go one each, or else any."""
        if self.chance(0.6):
            return dict(zip(tenants, pools * 2))
        return {name: self.choice(pools) for name in tenants}

    def partition(self, name, nodes, tenants):
        accounts = ",".join(self.sample(tenants, self.choice([1, 1, 1, 2])))
        gate = self.choice([f"AllowAccounts={accounts}"] * 6 + [f"DenyAccounts={accounts}", ""])
        exclusive = self.choice([""] * 4 + ["ExclusiveUser=YES", "OverSubscribe=EXCLUSIVE"])
        return f"PartitionName={name} Nodes={nodes} {gate} {exclusive}".strip() + "\n"


def kubernetes(seed):
    draw = Generator(seed)
    tenants = draw.tenants()
    pools = [draw.pool(name) for name in POOLS[: draw.randint(2, 3)]]
    platform = Platform(f"kubernetes({seed})", {"version": 1, "tenants": tenants, "pools": {}}, pools, [alerts()])
    if draw.chance(0.6):
        platform.objects += map(node, pools)
    else:
        platform.policy["pools"] = {pool.name: described(pool) for pool in pools}
    platform.objects += [runtime_class(pool, draw.choice(["runc", "runsc", "kata-qemu"])) for pool in pools]
    for name, home in draw.homes(tenants, pools).items():
        platform.objects += draw.tenant(name, home, pools)
        if draw.chance(0.2):
            platform.policy["pools"].setdefault(home.name, {"labels": {"pool": home.name}})["dedicated-to"] = [name]
    if draw.chance(0.85):
        platform.policy["admission"] = [plugin for plugin in PLUGINS if draw.chance(0.85)]
    return platform


def slurm(seed):
    draw = Generator(seed)
    tenants = draw.tenants()
    text = SLURM_SETTINGS
    for name in POOLS:
        gres = draw.choice(["gpu:a100:4", "gpu:a100_3g.20gb:8", "gpu:a100:4,shard:16", "gpu:a100:4,mps:400"])
        text += f"NodeName={name}[1-2] CPUs=32 Gres={gres}\n"
        overlap = ",a1" if name != "a" and draw.chance(0.15) else ""
        text += draw.partition(name, f"{name}[1-2]{overlap}", list(tenants))
    files = {
        "slurm.conf": text,
        "gres.conf": "AutoDetect=nvml\n",
        "cgroup.conf": f"ConstrainDevices={'yes' if draw.chance(0.8) else 'no'}\n",
    }
    pools = {"own": {"partitions": ["a"], "dedicated-to": ["acme"]}} if draw.chance(0.2) else {}
    policy = {"version": 1, "tenants": tenants, "pools": pools, "slurm-version": "24.11"}
    return Platform(f"slurm({seed})", policy, slurm_files=files)


def platforms(kubernetes_count, slurm_count):
    return [*map(kubernetes, range(kubernetes_count)), *map(slurm, range(slurm_count))]
