"""A small estate for the tests of `report`."""

import json

from manifests import GPU_TAINT, HARDENED, resource

QUOTA = """---
apiVersion: v1
kind: ResourceQuota
metadata: {{name: gpus, namespace: {}}}
spec: {{hard: {{requests.nvidia.com/gpu: 4}}}}
"""


def pod(namespace, pool="a", **security):
    container = {
        "name": "main",
        "image": "app",
        "securityContext": {**HARDENED, **security},
        "resources": {"limits": {"nvidia.com/gpu": 1, "memory": "1Gi"}},
    }
    spec = {
        "nodeSelector": {"pool": pool},
        "tolerations": [{"key": "nvidia.com/gpu", "operator": "Exists"}],
        "containers": [container],
    }
    return json.dumps(resource("v1", "Pod", "app", namespace, spec=spec), indent=1)


def policy(mechanism="whole", pool_names="ab", **more):
    offers = [{"resource": "nvidia.com/gpu", "mechanisms": [mechanism], "count": 8}]
    pools = {name: {"labels": {"pool": name}, "taints": [GPU_TAINT], "offers": offers} for name in pool_names}
    return json.dumps({"pools": pools, "admission": [], **more}, indent=1)


def estate(mechanism="whole", globex_pool="a", **more):
    """Two tenants with a hardened GPU pod each, on described pools."""
    more.setdefault("tenants", {name: {"namespaces": [name]} for name in ("acme", "globex")})
    return {
        "quotas.yaml": "".join(QUOTA.format(name) for name in ("acme", "globex")),
        ".gpulint.yaml": policy(mechanism, **more),
        "acme.yaml": pod("acme"),
        "globex.yaml": pod("globex", globex_pool),
    }
