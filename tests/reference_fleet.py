"""fixtures/reference: copies of it to edit, and its Kubernetes objects."""

import shutil

import yaml
from support import ROOT

REFERENCE = ROOT / "fixtures" / "reference"


def edited_reference(scratch, edits=()):
    """A copy of the fleet in the scratch folder. Each edit is a function of that copy, as in `reference_breaks`."""
    folder = shutil.copytree(REFERENCE, scratch / "fleet")
    for edit in edits:
        edit(folder)
    return folder


def reference_objects():
    paths = sorted((REFERENCE / "kubernetes").rglob("*.yaml"))
    return [each for path in paths for each in yaml.safe_load_all(path.read_text()) if each]


def find(objects, kind, name, namespace=None):
    (found,) = [
        each
        for each in objects
        if (each["kind"], each["metadata"]["name"]) == (kind, name)
        and namespace in (None, each["metadata"].get("namespace"))
    ]
    return found
