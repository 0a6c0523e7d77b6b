"""Compares where gpulint says pods can land, alone and in pairs, with the real kube-apiserver and kube-scheduler."""

import json
import sys
import tempfile
from pathlib import Path

from manifests import json_documents
from support import model, write

from real import random_cluster
from real.comparison import Tally, ask_control_plane, command_line, remembered

LONG = {"nodes": 120, "pods": 120, "pair_nodes": 20, "pair_pods": 18}


def ask_gpulint(scenario, folder):
    """The nodes of each pod, and of each two pods."""
    policy = json.dumps({"admission": scenario["admission"]})
    manifests = json_documents(*scenario["objects"], *scenario["pods"])
    write(folder, {"cluster.yaml": manifests, ".gpulint.yaml": policy})
    (cluster,) = model(folder, "--pairs")["clusters"]
    members = {pool["name"]: pool["nodes"] for pool in cluster["pools"]}

    def name(workload):
        return workload.split("/")[2]

    def nodes(entry):
        return {node for pool in entry["pools"] for node in members[pool]}

    fits = {name(workload["id"]): nodes(workload) for workload in cluster["workloads"]}
    return fits, {frozenset(map(name, pair["workloads"])): nodes(pair) for pair in cluster["pairs"]}


def trips_scheduler_bug(pod):
    """An arriving pod's namespaceSelector that accepts a namespace with no labels is taken to accept every one."""
    terms = pod["spec"]["affinity"].get("podAntiAffinity", {}).get(random_cluster.REQUIRED, [])
    return any(
        not selector.get("matchLabels")
        and {each["operator"] for each in selector.get("matchExpressions", [])} & {"NotIn", "DoesNotExist"}
        for selector in (term.get("namespaceSelector", {}) for term in terms)
    )


def takes_gpus_past_scheduler(pod):
    """It runs on the NVIDIA runtime and asks for no GPU. gpulint follows such a pod only to NVIDIA's nodes."""
    containers = pod["spec"]["containers"] + pod["spec"].get("initContainers", [])
    amounts = {str(amount) for container in containers for amount in container["resources"]["limits"].values()}
    return "runtimeClassName" in pod["spec"] and amounts <= {"0", "0m"}


def compare(seed, size, folder, tally, cache=None):
    scenario = random_cluster.scenario(seed, **size)
    real = remembered(cache, scenario, lambda: ask_control_plane("kube_oracle", scenario, scenario["admission"]))
    fits, pairs = ask_gpulint(scenario, folder)
    pods = {pod["metadata"]["name"]: pod for pod in scenario["pods"]}

    def note(subject, theirs, ours):
        for who, nodes in (("kube-scheduler", theirs - ours), ("gpulint", ours - theirs)):
            if nodes:
                tally.differences.append(f"seed {seed}: only {who} puts {subject} on {' '.join(sorted(nodes))}")

    tally.counts["pods"] += len(pods)
    tally.counts["pods that admission refuses"] += len(real["refused"])
    amd_nodes = {each["metadata"]["name"] for each in scenario["objects"] if "amd.com" in str(each.get("status"))}
    for name, pod in pods.items():
        left_out = amd_nodes if takes_gpus_past_scheduler(pod) else set()
        theirs = set(real["fits"][name]) - left_out
        tally.counts["pod-node verdicts"] += size["nodes"] - len(left_out)
        tally.counts["pod-node verdicts that are yes"] += len(theirs)
        tally.counts["pod-node verdicts left out: the NVIDIA runtime on an AMD node"] += len(left_out)
        note(name, theirs, fits[name])
    for first, second, shared in real["pairs"]:
        asked = set(scenario["pair_nodes"])
        # Elsewhere the answer follows from the verdicts above, so it is compared but not counted.
        both_fit = asked.intersection(real["fits"][first], real["fits"][second])
        ours = pairs.get(frozenset((first, second)), set()) & asked
        if trips_scheduler_bug(pods[first]) and trips_scheduler_bug(pods[second]):
            excused = (ours & both_fit).difference(shared)
            tally.counts["pair verdicts left out: the scheduler's namespaceSelector bug"] += len(excused)
            ours, both_fit = ours - excused, both_fit - excused
        tally.counts["pair verdicts"] += len(both_fit)
        tally.counts["pair verdicts that are yes"] += len(shared)
        note(f"{first} with {second}", set(shared), ours)


def main():
    options = command_line(__doc__, rounds=32).parse_args()
    tally = Tally()
    with tempfile.TemporaryDirectory() as scratch:
        for seed in range(options.seed, options.seed + options.rounds):
            compare(seed, LONG, Path(options.keep or scratch, str(seed)), tally, options.cache)
    return tally.report()


if __name__ == "__main__":
    sys.exit(main())
