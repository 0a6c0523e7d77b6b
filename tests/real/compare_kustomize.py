"""Compares the objects that gpulint builds from each kustomization below some folders with `kustomize build`."""

import argparse
import base64
import json
import re
import subprocess
import sys
from pathlib import Path

import yaml
from support import built_tool

from real.comparison import Tally
from real.trees import Loader, differing_values

PRINT_OBJECTS = built_tool("print_objects")
FILE_NAMES = ("kustomization.yaml", "kustomization.yml", "Kustomization")
HASH_SUFFIX = re.compile(r"-[2456789bcdfghkmt]{10}$")


def by_identity(objects):
    """Generated names lose their hash, and Secrets are decoded."""
    found = {}
    for each in objects:
        metadata = each["metadata"]
        if each["kind"] in ("ConfigMap", "Secret"):
            metadata["name"] = HASH_SUFFIX.sub("", metadata["name"])
        if each["kind"] == "Secret":
            plain = {key: str(value).encode() for key, value in (each.pop("stringData", None) or {}).items()}
            encoded = {key: "".join(value.split()) for key, value in (each.get("data") or {}).items()}
            each["data"] = encoded | {key: base64.b64encode(value).decode() for key, value in plain.items()}
            each.setdefault("type", "Opaque")
        found[f"{each['kind']}/{metadata.get('namespace', '-')}/{metadata['name']}"] = each
    return found


def is_name_reference(path, theirs, ours, names):
    """Kustomize rewrites a reference to a renamed object. gpulint finds the object by its former name instead."""
    if path[1:2] == ("subjects",) and path[-1] == "namespace":
        return True
    if path[1:2] == ("metadata",) or not path[-1].lower().endswith("name"):
        return False
    return isinstance(theirs, str) and isinstance(ours, str) and HASH_SUFFIX.sub("", theirs) in names and ours in theirs


def compare(root, folder, tally):
    def run(*command):
        return subprocess.run(command, cwd=root, capture_output=True, text=True, timeout=300, check=False)

    built = run(PRINT_OBJECTS, folder)
    if built.returncode not in (0, 1):
        raise RuntimeError(f"print_objects ended with {built.returncode} on {folder}: {built.stderr}")
    # This also keeps kustomize from fetching a remote base.
    if "--render" in built.stderr:
        tally.counts["kustomizations that need --render"] += 1
        return
    # Flux builds without the restriction too.
    real = run("kustomize", "build", "--load-restrictor=LoadRestrictionsNone", folder)
    if real.returncode != 0:
        tally.counts["kustomizations that Kustomize refuses"] += 1
        if not built.stderr:
            tally.differences.append(f"{folder}: only Kustomize refuses it: {real.stderr.splitlines()[-1]}")
        return
    if built.returncode != 0:
        tally.differences.append(f"{folder}: only gpulint refuses it: {built.stderr}")
    theirs = by_identity(yaml.load_all(real.stdout, Loader))
    ours = by_identity(map(json.loads, built.stdout.splitlines()))
    tally.counts["kustomizations"] += 1
    tally.counts["objects"] += len(theirs)
    names = {each["metadata"]["name"] for each in theirs.values()}
    for path, real_value, own_value in differing_values(theirs, ours):
        if not is_name_reference(path, real_value, own_value, names):
            values = f"Kustomize {real_value!r:.200}, gpulint {own_value!r:.200}"
            tally.differences.append(f"{folder}: {path[0]} {'.'.join(path[1:])}: {values}")


def compare_tree(root, tally):
    """Components are compared through the kustomizations that use them."""
    for path in sorted(path for name in FILE_NAMES for path in root.rglob(name)):
        if not re.search(r"^kind: *Component|^apiVersion: .*fluxcd", path.read_text(), re.MULTILINE):
            compare(root, path.parent, tally)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    tally = Tally()
    for folder in parser.parse_args().folders:
        compare_tree(folder.resolve(), tally)
    return tally.report()


if __name__ == "__main__":
    sys.exit(main())
