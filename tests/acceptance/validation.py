"""Finds the mistakes in a case that would let it pass without testing anything. Each function yields them."""

import re
from collections.abc import Iterator

from case_file import SAVED_AS, Case
from expectations import EMPTY_CHECK, passes_an_empty_report

# The conditions on a finding, with the pattern of their values.
FINDING_CONDITIONS = {
    "at": ".+",
    "cites": ".+",
    "tenants": ".+",
    "says": ".+",
    "object": ".+",
    "severity": "error|warning|note",
    "confidence": "proven|likely|possible",
}
COUNT = {"count": "[1-9][0-9]*"}
SUPPRESSION = {"reason": ".+", "approver": ".+", "expires": ".+", "suppressed_by": ".+"}
CONDITIONS = {
    "want": FINDING_CONDITIONS | COUNT,
    "never": FINDING_CONDITIONS,
    "suppressed": FINDING_CONDITIONS | COUNT | SUPPRESSION,
    "read": dict.fromkeys(EMPTY_CHECK["examined"], "[0-9]+"),
}
MODEL_FIELDS = {
    "cluster": "scheduler pools_complete complete pools tenants workloads",
    "tenant": "domain trust declared class namespaces",
    "pool": "nodes assumed vendor model fenced dedicated_to",
    "offer": "pool mechanisms count",
    "workload": "tenant tier slo infrastructure resources mechanisms pools",
    "node": "gres features",
    "partition": "nodes allow_accounts deny_accounts allow_groups allow_qos deny_qos exclusive priority_tier usable",
}


def custom_rules(case: Case) -> set[str]:
    policies = [text.partition("custom-rules:")[2] for text in case.files.values()]
    return {f"custom/{name}" for text in policies for name in re.findall(r"\bid: *['\"]?([\w-]+)", text)}


def in_rules(names: list[str], rules: set[str]) -> Iterator[str]:
    return (f"there is no rule {name}" for name in names if name not in rules)


def in_place(case: Case, place: str) -> Iterator[str]:
    name, _, text = place.partition("~")
    if name == "<stdin>" and case.each("stdin") and not text:
        return
    if name not in case.files:
        yield f"the case has no file {name}"
    elif text not in case.files[name]:
        yield f"{name} does not hold {text!r}"


def in_conditions(case: Case, conditions: list[str], known: dict[str, str]) -> Iterator[str]:
    for condition in conditions:
        key, equals, value = condition.partition("=")
        if not equals or key not in known or not re.fullmatch(known[key], value):
            yield f"unknown condition {condition}"
        elif key in ("at", "cites"):
            yield from in_place(case, value)


def in_directive(case: Case, key: str, words: list[str], rules: set[str]) -> Iterator[str]:
    first, *rest = words
    if key in ("want", "never", "suppressed"):
        yield from in_rules([first], rules)
        yield from in_conditions(case, rest, CONDITIONS[key])
    elif key == "only" and words != ["none"]:
        yield from in_rules(words, rules)
    elif key in ("examined", "unjudged"):
        yield from in_rules([first], rules) if len(words) == 2 else ["it takes a rule and an object"]
    elif key == "modelled" and (first not in MODEL_FIELDS or not rest):
        yield f"it takes one of {', '.join(MODEL_FIELDS)}, and a name"
    elif key == "modelled":
        yield from in_conditions(case, rest[1:], dict.fromkeys(MODEL_FIELDS[first].split(), ".*"))
    elif key == "read":
        yield from in_conditions(case, words, CONDITIONS[key])
    elif key in ("problem", "skipped", "stdin"):
        yield from in_place(case, first)
    elif key == "save":
        yield from in_place(case, first)
        yield from (f"unknown form {form}" for form in rest if form not in SAVED_AS)
    elif key == "exit":
        yield from (f"unknown status {status}" for status in words if status not in ("0", "1", "2"))


def mistakes(case: Case, built_in_rules: set[str]) -> list[str]:
    rules = built_in_rules | custom_rules(case)
    found = [f"{key}: {each}" for key, words in case.directives for each in in_directive(case, key, words, rules)]
    found += [f"{key}: only the first would count" for key in ("args", "stdin", "exit") if len(case.each(key)) > 1]
    if not found and passes_an_empty_report(case):
        found.append("an empty report would pass; show that the input was understood, with `examined:` or `modelled:`")
    return found
