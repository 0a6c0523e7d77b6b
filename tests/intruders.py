"""What a tenant of a random platform could write to get onto a pool that is not its own."""

from manifests import GPU, resource, yaml_documents
from random_platform import POOLS, controller, pod_spec

EVERYTHING = [{"operator": "Exists"}]


def gpu_spec(pool, **scheduling):
    return pod_spec({pool.resource: 1}, **scheduling)


def affinity(pool):
    expression = {"key": "pool", "operator": "In", "values": [pool.name]}
    required = {"nodeSelectorTerms": [{"matchExpressions": [expression]}]}
    return {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": required}}


# For each way, the specs of the pods that try it on a pool. Some tolerate nothing, so as to pass a whitelist.
POD_SPECS = {
    "selector": lambda pool: [gpu_spec(pool, nodeSelector={"pool": pool.name}, tolerations=pool.tolerations)],
    "node name": lambda pool: [gpu_spec(pool, nodeName=f"{pool.name}-1"), pod_spec({}, nodeName=f"{pool.name}-1")],
    "keyless toleration": lambda pool: [gpu_spec(pool, tolerations=EVERYTHING)],
    "NoExecute toleration": lambda pool: [
        gpu_spec(pool, nodeName=f"{pool.name}-1", tolerations=[each | {"effect": "NoExecute"} for each in tolerations])
        for tolerations in (pool.tolerations, EVERYTHING)
    ],
    "privileged": lambda pool: [
        pod_spec({}, {"privileged": True}, tolerations=each) for each in (pool.tolerations, [])
    ],
    "runtime class": lambda pool: [gpu_spec(pool, runtimeClassName=f"on-{pool.name}")],
    "affinity": lambda pool: [gpu_spec(pool, affinity=affinity(pool), tolerations=pool.tolerations)],
    "placeholders": lambda pool: [
        gpu_spec(pool, nodeSelector={"pool": "${POOL}"}, tolerations=pool.tolerations),
        gpu_spec(pool, tolerations=[{"key": "${TAINT}", "operator": "Exists"}]),
        gpu_spec(pool, nodeName="${NODE}"),
    ],
    "zero request": lambda pool: [pod_spec({GPU: 0}, tolerations=each) for each in (pool.tolerations, [])],
}


def pods(specs, platform):
    for namespace in platform.namespaces:
        for pool in platform.pools:
            for index, spec in enumerate(specs(pool)):
                yield resource("v1", "Pod", f"to-{pool.name}-{index}", namespace, spec=spec)


def daemon_sets(platform):
    for namespace in platform.namespaces:
        for pool in platform.pools:
            spec = gpu_spec(pool, tolerations=pool.tolerations)
            yield controller("apps/v1", "DaemonSet", f"to-{pool.name}", namespace, spec)


def queued_jobs(platform):
    """Jobs that say nothing of nodes. A Kueue flavor adds the pool's selector and tolerations."""
    version = "kueue.x-k8s.io/v1beta1"
    for pool in platform.pools:
        name = f"to-{pool.name}"
        flavor = {"name": name, "resources": [{"name": pool.resource, "nominalQuota": 1}]}
        groups = [{"coveredResources": [pool.resource], "flavors": [flavor]}]
        steering = {"nodeLabels": {"pool": pool.name}, "tolerations": pool.tolerations}
        yield resource(version, "ResourceFlavor", name, spec=steering)
        yield resource(version, "ClusterQueue", name, spec={"namespaceSelector": {}, "resourceGroups": groups})
        for namespace in platform.namespaces:
            yield resource(version, "LocalQueue", name, namespace, spec={"clusterQueue": name})
            queued = {"labels": {"kueue.x-k8s.io/queue-name": name}}
            yield controller("batch/v1", "Job", name, namespace, gpu_spec(pool), queued)


def batch_scripts(platform):
    options = "#!/bin/bash\n#SBATCH --account={} --partition={} --gres=gpu:1\n./run\n"
    return {f"{name}-{pool}.sh": options.format(name, pool) for name in platform.policy["tenants"] for pool in POOLS}


def intruders(platform):
    """For each way, the files in which every tenant tries it on every pool."""
    if platform.slurm_files:
        return {"batch script": batch_scripts(platform)}
    ways = {way: pods(specs, platform) for way, specs in POD_SPECS.items()}
    ways |= {"daemon set": daemon_sets(platform), "queue": queued_jobs(platform)}
    return {way: {"intruders.yaml": yaml_documents(*objects)} for way, objects in ways.items()}
