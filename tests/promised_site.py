"""A small platform with promises, for the tests of `prove` and `guard`."""

import json

import yaml
from manifests import GPU_TAINT, PIN, resource
from support import gpulint

OWN_TAINT = "dedicated=acme:NoSchedule"
PINNED = {"acme": "own", "globex": "common"}
GPU_TOLERATION = {"key": "nvidia.com/gpu", "operator": "Exists"}

SLURM = {
    ".gpulint.yaml": """slurm-version: "24.11"
tenants:
  acme: {accounts: [acme], trust: external}
  globex: {accounts: [globex]}
pools:
  own: {partitions: [own], dedicated-to: [acme]}
""",
    "slurm.conf": """ClusterName=hpc
SlurmctldHost=head
GresTypes=gpu
SelectType=select/cons_tres
AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageEnforce=associations,limits,qos
NodeName=a[1-2] Gres=gpu:a100:4
NodeName=b[1-2] Gres=gpu:l4:2
PartitionName=own Nodes=a[1-2] AllowAccounts=acme
PartitionName=common Nodes=b[1-2] AllowAccounts=globex
""",
}


def slurm_with(old, new):
    assert old in SLURM["slurm.conf"]
    return SLURM | {"slurm.conf": SLURM["slurm.conf"].replace(old, new)}


def namespace(name, pin=None):
    annotations = {PIN: f"pool={pin}"} if pin else {}
    return resource("v1", "Namespace", name, metadata={"annotations": annotations})


def pod(space, name, gpus=1, **spec):
    resources = {"limits": {"nvidia.com/gpu": gpus}} if gpus else {}
    containers = [{"name": "main", "image": "app:1", "resources": resources}]
    return resource("v1", "Pod", name, space, spec={"containers": containers, **spec})


def site(pins=None, objects=(), own_taints=(GPU_TAINT, OWN_TAINT), **policy):
    """The pool `own` is dedicated to acme, which is external; globex uses `common`. `pins` are by namespace."""
    settings = {
        "admission": ["PodNodeSelector"] if pins else [],
        "tenants": {"acme": {"namespaces": ["acme"], "trust": "external"}, "globex": {"namespaces": ["globex"]}},
        "pools": {
            "own": {"labels": {"pool": "own"}, "taints": list(own_taints), "dedicated-to": ["acme"]},
            "common": {"labels": {"pool": "common"}, "taints": [GPU_TAINT]},
        },
    } | policy
    spaces = [namespace(name, (pins or {}).get(name)) for name in settings["tenants"]]
    return {".gpulint.yaml": yaml.safe_dump(settings), "cluster.yaml": yaml.safe_dump_all([*spaces, *objects])}


def proof(folder, *arguments):
    """The only cluster of `prove`'s JSON, with `reach` by tenant and pool, and the exit status under "status"."""
    done = gpulint("prove", "--format", "json", *arguments, cwd=folder)
    (cluster,) = json.loads(done.stdout)["clusters"]
    reach = {(each["tenant"], each["pool"]): each for each in cluster["reach"]}
    assert len(reach) == len(cluster["reach"])
    return cluster | {"reach": reach, "status": done.returncode}
