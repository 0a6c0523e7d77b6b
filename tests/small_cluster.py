"""The files of small clusters, which most end-to-end tests start from."""

import json

from manifests import json_documents, resource

HOSTILE = "x<script>&\"'`*_[a](http://e.example)|%0A,@me ##[error]\n::error::y\x1b[2J\u202e"

SLURM = """ClusterName=hpc
SlurmctldHost=ctl
SelectType=select/cons_tres
TaskPlugin=task/cgroup
AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageEnforce=associations,limits,qos
GresTypes=gpu,shard
NodeName=gpu[01-04] Gres=gpu:a100:4,shard:16
"""


def stack(default="whole"):
    shared = {"resources": [{"name": "nvidia.com/gpu", "replicas": 4}]}
    configs = {"whole": {"version": "v1"}, "mps": {"version": "v1", "sharing": {"mps": shared}}}
    plugin = {"devicePlugin": {"config": {"name": "plugin", "default": default}}}
    data = {name: json.dumps(config) for name, config in configs.items()}
    return json_documents(
        resource("nvidia.com/v1", "ClusterPolicy", "cluster-policy", spec=plugin),
        resource("v1", "ConfigMap", "plugin", "gpu-operator", data=data),
    )


def node(name, config="whole"):
    labels = {
        "kubernetes.io/hostname": name,
        "nvidia.com/gpu.product": "NVIDIA-L4",
        "nvidia.com/gpu.count": "4",
        "nvidia.com/device-plugin.config": config,
        "pool": name,
    }
    return json_documents(resource("v1", "Node", name, metadata={"labels": labels}))


def namespace(name, **metadata):
    return json_documents(resource("v1", "Namespace", name, metadata=metadata))


def pod(space, name="app", pool=None, gpus=1):
    container = {"name": "main", "image": "example.com/main:1", "resources": {"limits": {"nvidia.com/gpu": gpus}}}
    spec = {"containers": [container], **({"nodeSelector": {"pool": pool}} if pool else {})}
    return json_documents(resource("v1", "Pod", name, space, spec=spec))


def on_one_gpu(*spaces):
    """A tenant for each namespace, all on a node with MPS."""
    return {"stack.yaml": stack(), "nodes.yaml": node("n1", "mps"), "pods.yaml": "".join(map(pod, spaces))}


def with_hostile_names():
    files = on_one_gpu("globex")
    files["odd,name: 100%.yaml"] = namespace("acme", labels={"gpulint/tenant": HOSTILE}) + pod("acme", HOSTILE)
    return files


def slurm(*partitions):
    return {
        "slurm/slurm.conf": SLURM + "".join(f"PartitionName={line}\n" for line in partitions),
        "slurm/cgroup.conf": "ConstrainDevices=yes\n",
        "slurm/gres.conf": "AutoDetect=nvml\n",
    }


def yaml_pod(context="privileged: true", name="bench"):
    """A GPU pod as people write one. `context` holds the entries of its securityContext."""
    return f"""\
apiVersion: v1
kind: Pod
metadata: {{name: {name}, namespace: acme}}
spec:
  containers:
    - name: main
      image: example.com/bench:1
      securityContext: {{{context}}}
      resources: {{limits: {{nvidia.com/gpu: 1}}}}
"""
