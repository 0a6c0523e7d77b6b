"""Compares gpulint's Kyverno with the results on Pods that the tests of a kyverno/policies checkout expect."""

import argparse
import collections
import copy
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import yaml
from support import built_tool

from real.comparison import Tally
from real.trees import Loader, differing_values

ASK_KYVERNO = built_tool("ask_kyverno")


def documents(folder, names):
    texts = [(folder / name).read_text() for name in names if name]
    return [each for text in texts for each in yaml.load_all(text, Loader) if each]


def named(items, name):
    return next((each for each in items or [] if each.get("name") == name), {})


def context_entries(tree):
    if isinstance(tree, dict):
        if isinstance(tree.get("context"), list):
            yield from tree["context"]
        tree = list(tree.values())
    if isinstance(tree, list):
        for child in tree:
            yield from context_entries(child)


def nested(values):
    """`{"a.b": 1}` as `{"a": {"b": 1}}`."""
    tree = {}
    for path, value in values.items():
        *parents, last = path.split(".")
        place = tree
        for key in parents:
            place = place.setdefault(key, {})
        place[last] = value
    return tree


def with_mocks(policy, mocks):
    """The policy and its ConfigMaps. What the test gives for any other look-up becomes a variable."""
    policy = copy.deepcopy(policy)
    objects = [policy]
    for entry in context_entries(policy["spec"]):
        name = entry["name"]
        if name not in mocks:
            continue
        if "configMap" in entry:
            objects.append({"apiVersion": "v1", "kind": "ConfigMap", "metadata": entry["configMap"], **mocks[name]})
        else:
            entry.clear()
            entry.update(name=name, variable={"value": mocks[name]})
    return objects


def question(policy, rule, pod, values):
    """The objects and the request that Kyverno's command line makes of one resource and the test's values."""
    settings = named(values.get("policies"), policy["metadata"]["name"])
    mocks = nested(
        values.get("globalValues", {})
        | named(settings.get("rules"), rule).get("values", {})
        | named(settings.get("resources"), pod["metadata"]["name"]).get("values", {})
    )
    asked = mocks.get("request", {})
    pod = copy.deepcopy(pod)
    pod["spec"] = pod.get("spec", {}) | asked.get("object", {}).get("spec", {})
    space = asked.get("namespace", pod["metadata"].setdefault("namespace", "default"))
    metadata = named([each["metadata"] for each in values.get("namespaces", [])], space)
    metadata = {"name": space} | metadata | named(values.get("namespaceSelector"), space)
    account = mocks.get("serviceAccountName")
    return {
        "objects": with_mocks(policy, mocks),
        "object": pod,
        "operation": asked.get("operation", "CREATE"),
        "namespace": {"apiVersion": "v1", "kind": "Namespace", "metadata": metadata},
        "user": {"username": f"system:serviceaccount:{space}:{account}" if account else "tester", "groups": []},
    }


def is_called(pod, name):
    space, _, short = name.rpartition("/")
    return pod["metadata"].get("name") == short and space in ("", pod["metadata"].get("namespace", "default"))


def cases(path):
    """Each expected result on a Pod, with the Pod's name, the question, and the Pod as it should be patched."""
    folder = path.parent
    test = yaml.safe_load(path.read_text())
    results = [each for each in test.get("results", []) if each.get("kind") == "Pod"]
    if not results:
        return
    policies = {each["metadata"]["name"]: each for each in documents(folder, test["policies"])}
    pods = [each for each in documents(folder, test["resources"]) if each.get("kind") == "Pod"]
    values = next(iter(documents(folder, [test.get("variables")])), {})
    for result in results:
        policy = policies.get(result["policy"].rpartition("/")[2])
        patched = documents(folder, [result.get("patchedResources")])
        for name in result["resources"]:
            pod = next((each for each in pods if is_called(each, name)), None)
            asked = policy and pod and question(policy, result.get("rule"), pod, values)
            yield result, name, asked, next((each for each in patched if is_called(each, name)), None)


def ask(questions):
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        file.write("\n".join(map(json.dumps, questions)))
        file.flush()
        output = subprocess.run([ASK_KYVERNO, file.name], stdout=subprocess.PIPE, text=True, check=True).stdout
    return [json.loads(line) for line in output.splitlines()]


def without_blanks(tree):
    """Kyverno's command line drops empty values before it compares."""
    if isinstance(tree, dict):
        tree = {key: without_blanks(value) for key, value in tree.items()}
        return {key: value for key, value in tree.items() if value not in (None, {}, [])}
    return [without_blanks(each) for each in tree] if isinstance(tree, list) else tree


def judge(result, answer, patched):
    """`agree`, `unknown` or `differ`, and why."""
    rules = answer["rules"]
    own = [each for each in rules if each["rule"] in ("", result.get("rule"))]
    # Any rule can have had a hand in a patched Pod.
    deciding = rules if patched else own
    for each in deciding:
        if each["status"] == "unknown":
            return "unknown", each["cause"]
    # A step of the CEL kinds does not tell a pass from a skip.
    statuses = {"pass", "skip"} if own and own[0]["status"] == "admitted" else {each["status"] for each in own}
    if result["result"] not in (statuses or {"skip"}):
        return "differ", f"expected {result['result']}, got {own}"
    if patched:
        patched["metadata"].setdefault("namespace", "default")
        changes = list(differing_values(without_blanks(patched), without_blanks(answer["object"])))
        if changes:
            return "differ", f"patched otherwise: {changes}"
    return "agree", ""


def compare(checkout, lists_unknown):
    tally = Tally()
    asked = []
    for path in sorted(checkout.rglob("kyverno-test.yaml")):
        for result, name, each, patched in cases(path):
            if each:
                asked.append((f"{path.parent.parent.relative_to(checkout)}: {name}", result, each, patched))
            else:
                tally.counts["left out: the test names a policy or a Pod that it lacks"] += 1
    counts = collections.Counter()
    for (place, result, each, patched), answer in zip(asked, ask([case[2] for case in asked]), strict=True):
        verdict, reason = judge(result, answer, patched)
        counts[f"{each['objects'][0]['kind']}: {verdict}"] += 1
        if verdict == "differ":
            tally.differences.append(f"{place}: {reason}")
        elif verdict == "unknown" and lists_unknown:
            print(f"unknown: {place}: {reason}")
    tally.counts.update(dict(sorted(counts.items())))
    return tally


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--unknown", action="store_true", help="also list each unknown answer, with its reason")
    arguments = parser.parse_args()
    sys.exit(compare(arguments.checkout, arguments.unknown).report())
