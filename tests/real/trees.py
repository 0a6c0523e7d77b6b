"""Reads YAML as JSON would hold it, and finds where two such trees differ."""

import yaml

ABSENT = "(absent)"


class Loader(yaml.SafeLoader):
    """Leaves dates and `=` as the strings that they are in JSON."""


for tag in ("timestamp", "value"):
    Loader.add_constructor(f"tag:yaml.org,2002:{tag}", Loader.construct_yaml_str)


def differing_values(theirs, ours, path=()):
    """Each path at which they differ, with the two values."""
    if isinstance(theirs, dict) and isinstance(ours, dict):
        for key in sorted(theirs.keys() | ours.keys(), key=str):
            yield from differing_values(theirs.get(key, ABSENT), ours.get(key, ABSENT), (*path, str(key)))
    elif isinstance(theirs, list) and isinstance(ours, list) and len(theirs) == len(ours):
        for index, pair in enumerate(zip(theirs, ours)):
            yield from differing_values(*pair, (*path, str(index)))
    elif theirs != ours or isinstance(theirs, bool) != isinstance(ours, bool):
        yield path, theirs, ours
