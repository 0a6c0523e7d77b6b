"""Holds the JSON of `check`, `report` and `model` to a case's directives. Each function yields what falls short."""

import os
import shlex
from collections.abc import Iterator

from case_file import Case

JUDGED = ("passed", "remarks", "possible", "failures", "excepted")
EMPTY_CHECK = {
    "findings": [],
    "suppressed": [],
    "problems": [],
    "skipped": [],
    "examined": {"files": 0, "gpu_workloads": 0, "tenants": 0, "clusters": 0},
}


def points_at(case: Case, location: dict, place: str) -> bool:
    name, _, text = place.partition("~")
    if os.path.normpath(location.get("file", "")) != name:
        return False
    if not text:
        return True
    lines = case.files[name].splitlines()
    return 1 <= location.get("line", 0) <= len(lines) and text in lines[location["line"] - 1]


def holds(case: Case, finding: dict, condition: str) -> bool:
    key, _, value = condition.partition("=")
    related = finding.get("related", [])
    if key == "at":
        return points_at(case, finding["location"], value)
    if key == "cites":
        return any(points_at(case, spot, value) for spot in [finding["location"], *related])
    if key == "tenants":
        return set(value.split(",")) <= set(finding.get("tenants", []))
    if key == "says":
        texts = [finding["message"], finding.get("help", ""), *(r.get("message", "") for r in related)]
        return value.lower() in " ".join(texts).lower()
    return finding[key] == value


def matching(case: Case, findings: list[dict], rule: str, conditions: list[str]) -> list[dict]:
    return [f for f in findings if f["rule"] == rule and all(holds(case, f, c) for c in conditions)]


def has_value(entry: dict, condition: str) -> bool:
    """A list must hold exactly the values between the commas, in any order. Nothing after `=` means empty or null."""
    key, _, wanted = condition.partition("=")
    value = entry.get(key)
    if isinstance(value, list):
        return set(value) == set(filter(None, wanted.split(",")))
    if isinstance(value, bool):
        return wanted == str(value).lower()
    return wanted == ("" if value is None else str(value))


def in_findings(case: Case, output: dict) -> Iterator[str]:
    findings = output["findings"]
    for key, among in (("want", findings), ("suppressed", output["suppressed"])):
        for rule, *words in case.each(key):
            counts = [int(w.removeprefix("count=")) for w in words if w.startswith("count=")]
            hits = len(matching(case, among, rule, [w for w in words if not w.startswith("count=")]))
            if hits == 0 or counts not in ([], [hits]):
                yield f"{key}: {rule} {shlex.join(words)} ({hits} match)"
    for rule, *words in case.each("never"):
        yield from (f"never: {rule}, but got: {f['message']}" for f in matching(case, findings, rule, words))
    for rules in case.each("only"):
        extra = {f["rule"] for f in findings if f["severity"] != "note"} - set(rules)
        yield from (f"unexpected finding: {rule}" for rule in sorted(extra))


def in_check(case: Case, status: int, output: dict) -> Iterator[str]:
    allowed = case.first("exit", ["0", "1"])
    if str(status) not in allowed:
        yield f"exit status {status}, not {' or '.join(allowed)}"
    yield from in_findings(case, output)
    for key, entries in (("problem", output["problems"]), ("skipped", output["skipped"])):
        for place, *texts in case.each(key):
            if not any(
                points_at(case, entry, place) and all(t.lower() in entry["message"].lower() for t in texts)
                for entry in entries
            ):
                yield f"{key}: {place} {shlex.join(texts)} is not reported"
    for conditions in case.each("read"):
        if not all(has_value(output["examined"], each) for each in conditions):
            yield f"read: {shlex.join(conditions)}, but got: {output['examined']}"


def in_report(case: Case, report: dict) -> Iterator[str]:
    rules = {rule["id"]: rule for rule in report["rules"]}
    for key, lists in (("examined", JUDGED), ("unjudged", ["unjudged"])):
        for rule, wanted in case.each(key):
            objects = {entry["object"] for name in lists for entry in rules.get(rule, {}).get(name, [])}
            if wanted not in objects:
                yield f"{key}: {rule} {wanted}, but got: {', '.join(sorted(objects)) or 'nothing'}"


def parts_of(cluster: dict, kind: str) -> list[dict]:
    """The cluster's things of one kind, each with a `name`."""
    if kind == "workload":
        return [each | {"name": each["id"]} for each in cluster["workloads"]]
    if kind == "offer":
        offers = ((pool, each) for pool in cluster["pools"] for each in pool["offers"])
        return [each | {"name": each["resource"], "pool": pool["name"]} for pool, each in offers]
    if kind == "node":
        return [line | {"name": name} for line in cluster.get("nodes", []) for name in line["names"]]
    if kind == "cluster":
        kinds = ("pool", "tenant", "workload")
        return [cluster | {f"{part}s": [each["name"] for each in parts_of(cluster, part)] for part in kinds}]
    return cluster.get(f"{kind}s", [])


def in_model(case: Case, model: dict) -> Iterator[str]:
    for kind, name, *conditions in case.each("modelled"):
        parts = [each for cluster in model["clusters"] for each in parts_of(cluster, kind)]
        named = [each for each in parts if name in ("*", each["name"])]
        if not any(all(has_value(each, condition) for condition in conditions) for each in named):
            keys = [condition.partition("=")[0] for condition in conditions]
            got = [{key: each.get(key) for key in keys} for each in named] or [each["name"] for each in parts]
            yield f"modelled: {shlex.join([kind, name, *conditions])}, but got: {got}"


def passes_an_empty_report(case: Case) -> bool:
    shortfalls = [*in_check(case, 0, EMPTY_CHECK), *in_report(case, {"rules": []}), *in_model(case, {"clusters": []})]
    return not shortfalls
