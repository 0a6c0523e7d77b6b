"""Writes a starting corpus into FOLDER/TARGET for each target, from `seeds`, fixtures, rule pages and cases."""

import hashlib
import re
import shutil
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LARGEST = 8192

# The targets that read a whole repository, and what marks the ones that each starts from.
FAMILIES = {
    "repository": "",
    "terraform": r"\.tf --",
    "tools": r"\.j2 --|slurm_nodes|openhpc_|SlurmQueues|deployment_groups",
    "gitops": r"ApplicationSet|helmfile|fleet\.yaml|open-cluster-management|kubeConfig",
}

# The seeds of the target `cel`.
EXPRESSIONS = [
    "object.spec.containers.all(c, has(c.image) && c.image.split(':')[1].matches('^[0-9]+$')) || object.spec.hostPID",
    "object.spec.containers.filter(c, c.?image.orValue('') != '').map(c, c.name.substring(1)).join(r'\\') + '\\u00e9'",
    "quantity(object.metadata.labels['size']).add(1).isLessThan(quantity('2Ki')) ? [1u, ?optional.none()] : [0x1 % 2]",
    "object.metadata.labels.transformMap(k, v, int(v) * -1).exists(k, sets.contains([k], ['%d'.format([1.5e1])]))",
    "[JSONPatch{op: 'add', path: '/' + jsonpatch.escapeKey(object.metadata.`namespace`), value: {b'a'.size(): null}}]",
]
# The repository's own patches are written for their own targets, so these apply to any object.
CHANGES = [
    """\
- {op: add, path: /metadata/labels, value: {a: [1, 2]}}
- {op: copy, from: /metadata, path: /metadata/labels/a/-}
- {op: move, from: /metadata/labels/a/0, path: /a~1b}
- {op: test, path: /a~1b, value: 1}
- {op: remove, path: /kind}
""",
    """\
source: {fieldPath: metadata.name, options: {delimiter: '-', index: 0}}
targets:
- select: {name: .*}
  reject: [{labelSelector: 'a in (b,c),!d'}]
  options: {create: true, delimiter: /, index: 1}
  fieldPaths: ['spec.containers.[name=main].image', 'metadata.annotations.[a.b/c]', spec.containers.*.name]
""",
    """\
spec:
  containers:
  - {name: main, env: [{name: A, value: '${NAME:=4}'}], ports: [{$patch: replace}]}
  - {name: old, $patch: delete}
  volumes: null
""",
    """\
target: {kind: .*}
namespace: a
namePrefix: b-
commonLabels: {c: d}
labels: [{pairs: {e: f}, includeTemplates: true}]
images: [{name: app, newName: g, newTag: h, digest: i}]
replicas: [{name: app, count: 2}]
""",
]


def archives():
    """Groups of files that belong together, as lists of names and texts."""
    for path in sorted(ROOT.glob("tests/acceptance/*/*.case")):
        parts = re.split(r"^-- (.+) --\n", path.read_text(errors="replace"), flags=re.MULTILINE)
        yield list(zip(parts[1::2], parts[2::2]))
    for page in sorted(ROOT.glob("rules/*/*.md")):
        blocks = re.findall(r"^```(\w*).*?\n(.*?)^```", page.read_text(), flags=re.MULTILINE | re.DOTALL)
        yield [(f"{i}.yaml" if language == "yaml" else f"{i}.conf", text) for i, (language, text) in enumerate(blocks)]
    for folder in sorted({path.parent for path in ROOT.glob("fixtures/**/*") if path.is_file()}):
        yield [(path.name, path.read_text(errors="replace")) for path in sorted(folder.iterdir()) if path.is_file()]


def seeds_of(name, text):
    if name.endswith(".gpulint.yaml") or re.search(r"^(tenants|pools|exceptions):", text, flags=re.MULTILINE):
        yield "policy", text
    elif name.endswith((".yaml", ".yml", ".json")):
        yield "yaml", text
        if name.endswith(".json"):
            yield "lists", '{\n"items": [' + text + ", {}]}"
        else:
            yield "lists", "kind: List\nitems:\n- " + text.replace("\n", "\n  ").replace("  ---\n ", "-")
        yield "patches", text.split("\n---")[-1] + "\n---\n" + CHANGES[len(text) % len(CHANGES)]
    elif name.endswith((".tf", ".tfvars")):
        yield "hcl", text
    elif re.search(r"^(Cluster|Parent) - ", text, flags=re.MULTILINE):
        yield "accounts", text
    else:
        yield "slurm", text
    for hosts in re.findall(r"\b(?:NodeName|Nodes|File)=(\S+)", text):
        yield "hostlist", hosts


def main(corpus):
    shutil.copytree(ROOT / "tests/fuzz/seeds", corpus, dirs_exist_ok=True)
    (corpus / "cel").mkdir(parents=True, exist_ok=True)
    for number, text in enumerate(EXPRESSIONS):
        (corpus / "cel" / str(number)).write_text(text)
    for files in archives():
        seeds = [seed for name, text in files for seed in seeds_of(name, text)]
        seeds += [("edit", text) for _, text in files]
        archive = "".join(f"-- {name} --\n{text}" for name, text in files)
        seeds += [(target, archive) for target, mark in FAMILIES.items() if re.search(mark, archive)]
        for target, text in seeds:
            if len(text) <= LARGEST:
                (corpus / target).mkdir(parents=True, exist_ok=True)
                (corpus / target / hashlib.sha1(text.encode()).hexdigest()).write_text(text)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
