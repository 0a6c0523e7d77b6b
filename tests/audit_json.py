"""Looks things up in the JSON of `gpulint report`."""

import itertools


def with_id(entries, name):
    (found,) = [each for each in entries if each["id"] == name]
    return found


def controls(audit):
    return [each for framework in audit["frameworks"] for each in framework["controls"]]


def control(audit, name):
    return with_id(controls(audit), name)


def rule(audit, name):
    return with_id(audit["rules"], name)


def walls(audit):
    """The entry of `walls` for each two tenants of the only cluster, by their names in order."""
    (cluster,) = audit["clusters"]
    groups = [each["tenants"] for each in cluster["groups"]]
    return {
        tuple(sorted(pair)): wall
        for wall in cluster["walls"]
        for pair in itertools.product(groups[wall["one"]], groups[wall["other"]])
        if pair[0] != pair[1]
    }
