"""Kubernetes objects as dictionaries, and as the text of files."""

import json

import yaml

GPU = "nvidia.com/gpu"
GPU_TAINT = f"{GPU}=true:NoSchedule"
# The start of the annotations that PodNodeSelector and PodTolerationRestriction read.
ANNOTATION = "scheduler.alpha.kubernetes.io/"
PIN = ANNOTATION + "node-selector"
# A security context with which no rule finds fault.
HARDENED = {
    "runAsNonRoot": True,
    "allowPrivilegeEscalation": False,
    "readOnlyRootFilesystem": True,
    "capabilities": {"drop": ["ALL"]},
    "seccompProfile": {"type": "RuntimeDefault"},
}


def resource(version, kind, name, namespace=None, /, metadata=None, **body):
    identity = {"name": name} | ({"namespace": namespace} if namespace else {})
    return {"apiVersion": version, "kind": kind, "metadata": identity | (metadata or {}), **body}


def put(item, path, value):
    """Sets a field, and makes the maps above it."""
    for key in path[:-1]:
        item = item[key] if isinstance(key, int) else item.setdefault(key, {})
    item[path[-1]] = value


def as_dump(objects):
    """A List as kubectl prints it. The objects gain what the API server gives to those that it stores."""
    for number, each in enumerate(objects):
        each["metadata"] |= {"uid": f"uid-{number}", "resourceVersion": "7"}
    return {"apiVersion": "v1", "items": objects, "kind": "List"}


def json_documents(*objects):
    """YAML documents in JSON's syntax, in which any name is safe."""
    return "".join(f"---\n{json.dumps(each, indent=1)}\n" for each in objects)


def yaml_documents(*objects):
    """Block YAML with no aliases. Unlike JSON, which the screen always lets through, it puts the screen to work."""
    return yaml.dump_all(json.loads(json.dumps(objects)), Dumper=yaml.CSafeDumper, sort_keys=False)
