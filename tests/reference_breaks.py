"""For each rule, the edits that make fixtures/reference break it."""

from support import POLICY

STACK = "kubernetes/platform/cluster-policy.yaml"
PLUGIN = "kubernetes/platform/device-plugin-config.yaml"
LAYOUTS = "kubernetes/platform/mig-layouts.yaml"
QUEUES = "kubernetes/platform/queues.yaml"
ALERTS = "kubernetes/platform/alerts.yaml"
GUARD = "kubernetes/platform/guard.yaml"
LAB_NODES = "kubernetes/platform/nodes-lab.yaml"
SERVING_NODES = "kubernetes/platform/nodes-serving.yaml"
PRETRAIN = "kubernetes/tenants/foundation/pretrain.yaml"
CHAT = "kubernetes/tenants/assistant/chat.yaml"
NOTEBOOK = "kubernetes/tenants/research/notebook.yaml"
EMBED = "kubernetes/tenants/pipelines/embed.yaml"
SLURM = "slurm/slurm.conf"


def swap(name, old, new):
    def edit(folder):
        text = (folder / name).read_text()
        assert old in text, f"{name} no longer holds {old!r}"
        (folder / name).write_text(text.replace(old, new))

    return edit


def delete(name):
    return lambda folder: (folder / name).unlink()


def namespace(tenant):
    return f"kubernetes/tenants/{tenant}/namespace.yaml"


def in_notebook_pod(line):
    return swap(NOTEBOOK, "      containers:\n", f"      {line}\n      containers:\n")


SPLIT_THE_LAB = swap(POLICY, "class: batch\n    domain: lab\n", "class: batch\n")
UNQUEUE = ("  labels:\n    kueue.x-k8s.io/queue-name: gpus\n", "")
SLICE_THE_SERVING_POOL = [
    swap(SERVING_NODES, "pool: serving\n", "pool: serving\n    nvidia.com/device-plugin.config: sliced\n"),
    swap(PLUGIN, "renameByDefault: true", "renameByDefault: false"),
    swap(PLUGIN, "name: nvidia.com/gpu", "name: nvidia.com/mig-3g.40gb"),
]
NOTEBOOK_ON_THE_SERVING_POOL = [
    delete(GUARD),
    swap(NOTEBOOK, "{pool: lab}", "{pool: serving}"),
    swap(NOTEBOOK, "nvidia.com/gpu.shared: 1", "nvidia.com/mig-3g.40gb: 1"),
    swap(NOTEBOOK, *UNQUEUE),
]
DRA_DRIVER = "apiVersion: nvidia.com/v1alpha1\nkind: GPUCluster\nmetadata: {name: gpus}\nspec: {}\n---\n"
ENFORCE = "AccountingStorageEnforce=associations,limits,qos"

BREAKS = {
    # sharing
    "mps-across-tenants": [
        SPLIT_THE_LAB,
        swap(PLUGIN, "timeSlicing:", "mps:"),
        swap(STACK, "  mig:\n    strategy: mixed\n", ""),
    ],
    "time-slicing-across-tenants": [SPLIT_THE_LAB],
    "fractional-gpu-across-tenants": [swap(SLURM, "AllowAccounts=research", "AllowAccounts=research,foundation")],
    "invalid-sharing-config": [swap(PLUGIN, "replicas: 4", "replicas: 1")],
    "ignored-sharing-setting": [swap(PLUGIN, "failRequestsGreaterThanOne", "failRequestGreaterThanOne")],
    "shared-gpu-multi-request": [swap(NOTEBOOK, "gpu.shared: 1", "gpu.shared: 2")],
    "training-on-shared-gpu": [
        swap(PLUGIN, "renameByDefault: true", "renameByDefault: false"),
        swap(STACK, "default: unshared", "default: sliced"),
        swap(PRETRAIN, "nvidia.com/gpu: 8", "nvidia.com/gpu: 1"),
    ],
    "competing-gpu-allocators": [
        swap(STACK, "apiVersion: nvidia.com/v1\n", DRA_DRIVER + "apiVersion: nvidia.com/v1\n")
    ],
    # readiness
    "gpu-stack-not-scheduled": [swap(STACK, "{key: nvidia.com/gpu,", "{key: example.com/gpu,")],
    "queue-never-admits": [swap(PRETRAIN, "replicas: 2", "replicas: 3")],
    "gpu-rollout-deadlock": [
        swap(CHAT, "replicas: 8", "replicas: 16\n  strategy: {rollingUpdate: {maxUnavailable: 0}}")
    ],
    "missing-shared-memory": [swap(PRETRAIN, "mountPath: /dev/shm", "mountPath: /scratch")],
    # isolation
    "shared-kernel-across-tenants": [swap(SLURM, "AllowAccounts=foundation", "AllowAccounts=foundation,assistant")],
    "partition-as-security-boundary": NOTEBOOK_ON_THE_SERVING_POOL,
    "separation-not-enforced": [delete(GUARD)],
    "confidential-without-tee": [swap(POLICY, "trust: external", "trust: confidential")],
    "shared-server-unprotected": [
        swap("kubernetes/tenants/assistant/ingress.yaml", '    nginx.ingress.kubernetes.io/limit-rps: "20"\n', "")
    ],
    "vulnerable-gpu-stack": [swap(STACK, "version: v1.20.0", "version: v1.17.7")],
    "missing-pod-security": [swap(namespace("research"), "enforce: restricted", "warn: restricted")],
    "missing-network-policy": [delete("kubernetes/tenants/assistant/network-policy.yaml")],
    "unassigned-workload": [swap(NOTEBOOK, "namespace: research", "namespace: scratch")],
    # placement
    "gpu-node-missing-taint": [swap(LAB_NODES, "effect: NoSchedule", "effect: PreferNoSchedule")],
    "unschedulable-gpu-workload": [swap(CHAT, "{key: nvidia.com/gpu,", "{key: example.com/gpu,")],
    "taint-bypass": [
        swap(NOTEBOOK, "{key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}", "{operator: Exists}")
    ],
    "dedicated-pool-breach": NOTEBOOK_ON_THE_SERVING_POOL,
    "invalid-gpu-request": [swap(NOTEBOOK, "gpu.shared: 1", "gpu.shared: 0.5")],
    # mig
    "mig-not-enabled": [swap(STACK, "strategy: mixed", "strategy: none")],
    "mig-profile-unavailable": [swap(CHAT, "mig-3g.40gb", "mig-2g.20gb")],
    "mig-unsupported-gpu": [swap(SERVING_NODES, "NVIDIA-A100-SXM4-80GB", "NVIDIA-L40S")],
    "mig-geometry-invalid": [swap(LAYOUTS, "3g.40gb: 2", "3g.40gb: 3")],
    # pods
    "missing-security-context": [swap(CHAT, "readOnlyRootFilesystem: true", "readOnlyRootFilesystem: false")],
    "privileged-gpu-workload": [swap(NOTEBOOK, "allowPrivilegeEscalation: false", "privileged: true")],
    "gpu-workload-host-access": [in_notebook_pod("hostIPC: true")],
    "gpu-access-without-request": [in_notebook_pod("volumes: [{name: gpu, hostPath: {path: /dev/nvidia0}}]")],
    "visible-devices-bypass-open": [swap(STACK, 'value: "false"', 'value: "true"')],
    # guarantees
    "hard-slo-on-soft-sharing": SLICE_THE_SERVING_POOL,
    "hard-slo-preemptible": [
        swap(SERVING_NODES, "pool: serving\n", "pool: serving\n    karpenter.sh/capacity-type: spot\n")
    ],
    "missing-gpu-quota": [
        swap(NOTEBOOK, *UNQUEUE),
        swap(namespace("research"), "requests.nvidia.com/gpu.shared", "requests.cpu"),
    ],
    "ineffective-gpu-quota": [swap(namespace("assistant"), "requests.nvidia.com", "limits.nvidia.com")],
    "guarantees-exceed-capacity": [swap(namespace("assistant"), '"16"', '"17"')],
    "borrowing-without-reclaim": [swap(QUEUES, "reclaimWithinCohort: Any", "reclaimWithinCohort: Never")],
    "priority-inflation": [
        swap(PRETRAIN, "priorityClassName: training", "priorityClassName: serving"),
        swap(NOTEBOOK, "priorityClassName: research", "priorityClassName: serving"),
        swap(EMBED, "priorityClassName: batch", "priorityClassName: serving"),
    ],
    "missing-gang-scheduling": [swap(PRETRAIN, *UNQUEUE)],
    "unbounded-neighbor": [swap(NOTEBOOK, "              memory: 32Gi\n", "")],
    "tenant-class-mismatch": [swap(POLICY, "class: research", "class: training")],
    # monitoring
    "missing-gpu-alerts": [delete(ALERTS)],
    "dead-gpu-alert": [swap(ALERTS, "nvidia_com_gpu_shared", "nvidia.com/gpu.shared")],
    # slurm
    "slurm-devices-unconstrained": [swap("slurm/cgroup.conf", "ConstrainDevices=yes", "ConstrainDevices=no")],
    "slurm-exclusivity-ineffective": [swap(SLURM, "PartitionName=DEFAULT", "PartitionName=DEFAULT ExclusiveUser=YES")],
    "slurm-gate-not-enforced": [swap(SLURM, ENFORCE + "\n", "")],
    "slurm-gate-bypassed": [
        swap(SLURM, "PartitionName=lab ", "PartitionName=debug Nodes=ALL PriorityTier=20\nPartitionName=lab ")
    ],
    "slurm-limits-not-enforced": [swap(SLURM, ENFORCE, "AccountingStorageEnforce=associations,qos")],
    "slurm-gpu-not-accounted": [swap(SLURM, "AccountingStorageTRES=gres/gpu,gres/shard\n", "")],
    "slurm-fair-share-inert": [
        swap(SLURM, "AllowAccounts=research", "AllowAccounts=research,pipelines"),
        swap("slurm/accounts.cfg", ":GrpTRES=gres/gpu=12,gres/shard=48", ""),
        swap(SLURM, "PriorityWeightFairshare=10000", "PriorityWeightFairshare=1"),
    ],
    "slurm-suspend-holds-gpu": [
        swap(SLURM, "PriorityTier=1 PreemptMode=REQUEUE", "PriorityTier=1 PreemptMode=SUSPEND")
    ],
    "slurm-job-exposure": [SPLIT_THE_LAB, swap(SLURM, "proctrack/cgroup", "proctrack/linuxproc")],
    "slurm-gres-mismatch": [swap("slurm/gres.conf", "nvidia[0-7]", "nvidia[0-3]")],
    "slurm-misread-setting": [swap(SLURM, ENFORCE, ENFORCE + "\nAccountingStorageEnforce+=safe")],
}
