"""Inputs in which everyone meets everyone, to show work that grows by pairs."""

from pathlib import Path

STACK = """\
apiVersion: nvidia.com/v1
kind: ClusterPolicy
metadata: {name: cluster-policy}
spec: {devicePlugin: {config: {name: plugin-config, default: mps}}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: plugin-config, namespace: gpu-operator}
data:
  mps: |
    version: v1
    sharing: {mps: {resources: [{name: nvidia.com/gpu, replicas: 8}]}}
"""

SLURM = """\
ClusterName=hpc
SlurmctldHost=ctl
SelectType=select/cons_tres
GresTypes=gpu,shard
AccountingStorageEnforce=associations
NodeName=g[1-80] Gres=gpu:a100:4,shard:16
"""


def node(i: int) -> str:
    labels = f'slot: s{i}, nvidia.com/gpu.product: NVIDIA-L4, nvidia.com/gpu.count: "4"'
    return f"---\napiVersion: v1\nkind: Node\nmetadata: {{name: n{i}, labels: {{{labels}}}}}\n"


def pod(name: str, tenant: int, selector: str = "") -> str:
    return (
        f"---\napiVersion: v1\nkind: Pod\nmetadata: {{name: {name}, namespace: t{tenant}}}\n"
        f"spec:\n  nodeSelector: {{{selector}}}\n"
        "  containers: [{name: main, image: app, resources: {limits: {nvidia.com/gpu: 1, memory: 1Gi}}}]\n"
    )


def crowded_node(root: Path, tenants: int) -> None:
    (root / "platform.yaml").write_text(STACK + node(0))
    (root / "pods.yaml").write_text("".join(pod("any", i) for i in range(tenants)))


def crowded_pools(root: Path, tenants: int) -> None:
    (root / "platform.yaml").write_text(STACK + "".join(map(node, range(tenants))))
    (root / "pods.yaml").write_text("".join(pod("pinned", i, f"slot: s{i}") + pod("any", i) for i in range(tenants)))


def crowded_partitions(root: Path, accounts: int) -> None:
    partitions = "".join(f"PartitionName=p{i} Nodes=g[{i * 4 + 1}-{i * 4 + 4}]\n" for i in range(20))
    (root / "slurm.conf").write_text(SLURM + partitions)
    lines = "".join(f"Account - 't{i}':Fairshare=1\n" for i in range(accounts))
    (root / "accounts.cfg").write_text("Cluster - 'hpc':Fairshare=1\nParent - 'root'\n" + lines)
