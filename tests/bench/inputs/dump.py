"""Nodes and Pods as kubectl prints them."""

import json
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any


def node(name: str, pool: str) -> dict[str, Any]:
    """The pool is `cpu`, `shared...`, or any other name for whole GPUs."""
    labels = {"kubernetes.io/hostname": name, "kubernetes.io/os": "linux", "pool": pool}
    capacity = {"cpu": "128", "memory": "1056290208Ki", "pods": "110"}
    spec = {}
    if pool != "cpu":
        replicas = 4 if pool.startswith("shared") else 1
        labels["nvidia.com/gpu.product"] = "NVIDIA-H100-80GB-HBM3"
        labels["nvidia.com/gpu.count"] = "8"
        labels["nvidia.com/gpu.replicas"] = str(replicas)
        labels["nvidia.com/gpu.sharing-strategy"] = "time-slicing" if replicas > 1 else "none"
        capacity["nvidia.com/gpu"] = str(8 * replicas)
        spec["taints"] = [{"effect": "NoSchedule", "key": "nvidia.com/gpu"}]
    status = {"allocatable": capacity, "capacity": capacity, "conditions": [{"status": "True", "type": "Ready"}]}
    metadata = {"labels": labels, "name": name}
    return {"apiVersion": "v1", "kind": "Node", "metadata": metadata, "spec": spec, "status": status}


def write_nodes(root: Path, nodes: list[dict[str, Any]]) -> None:
    (root / "nodes.json").write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": nodes}, indent=4))


def pod(pool: str) -> dict[str, Any]:
    """A Deployment's running Pod, with @APP@, @NAME@, @NODE@ and @TENANT@ to be filled in."""
    limits = {"cpu": "2", "memory": "4Gi"}
    unready = {"effect": "NoExecute", "key": "node.kubernetes.io/not-ready", "operator": "Exists"}
    tolerations = [unready, {**unready, "key": "node.kubernetes.io/unreachable"}]
    if pool != "cpu":
        limits["nvidia.com/gpu"] = "1"
        tolerations.append({"key": "nvidia.com/gpu", "operator": "Exists"})
    container = {
        "image": "registry.example.com/@APP@:1.0",
        "name": "server",
        "resources": {"limits": limits, "requests": limits},
        "securityContext": {
            "allowPrivilegeEscalation": False,
            "capabilities": {"drop": ["ALL"]},
            "readOnlyRootFilesystem": True,
        },
    }
    spec = {
        "containers": [container],
        "nodeName": "@NODE@",
        "securityContext": {"runAsNonRoot": True, "seccompProfile": {"type": "RuntimeDefault"}},
        "tolerations": tolerations,
    }
    if pool != "cpu":
        spec["nodeSelector"] = {"pool": pool}
    metadata = {
        "labels": {"app": "@APP@", "pod-template-hash": "5d8f7c9b6d"},
        "name": "@APP@-5d8f7c9b6d-@NAME@",
        "namespace": "@TENANT@",
        "ownerReferences": [
            {"apiVersion": "apps/v1", "controller": True, "kind": "ReplicaSet", "name": "@APP@-5d8f7c9b6d"}
        ],
    }
    status = {"conditions": [{"status": "True", "type": "Ready"}], "phase": "Running"}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec, "status": status}


def pool_of_node(index: int) -> str:
    if index % 250 == 0:
        return "shared"
    return "whole" if index % 5 == 0 else "cpu"


def dump_items(nodes: int) -> Iterator[str]:
    def printed(item: dict[str, Any]) -> str:
        return textwrap.indent(json.dumps(item, indent=4), " " * 8)

    pools = [pool_of_node(index) for index in range(nodes)]
    yield from (printed(node(f"node{index}", pool)) for index, pool in enumerate(pools))
    pods = {pool: printed(pod(pool)) for pool in set(pools)}
    for index, pool in enumerate(pools):
        for slot in range(30):
            on_gpu = pool != "cpu" and slot < 8
            app = f"model{index}" if on_gpu else f"web{index // 10}-{slot}"
            tenant = (index // 5 + slot // 4) % 500 if on_gpu else index // 10
            text = pods[pool if on_gpu else "cpu"].replace("@APP@", app).replace("@NAME@", f"{index}x{slot}")
            yield text.replace("@NODE@", f"node{index}").replace("@TENANT@", f"team{tenant}")


def dump(root: Path, nodes: int) -> None:
    with (root / "dump.json").open("w") as file:
        file.write('{\n    "apiVersion": "v1",\n    "items": [')
        for index, item in enumerate(dump_items(nodes)):
            file.write((",\n" if index else "\n") + item)
        file.write('\n    ],\n    "kind": "List"\n}\n')
