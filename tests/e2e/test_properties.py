"""What must hold for any input, tried on the acceptance cases and on seeded random clusters."""

import itertools
import json
import random

import yaml
from acceptance.case_file import read_case
from manifests import resource
from support import ROOT, Case, check, gpulint, write
from unrelated import LARGE_CRD

TENANTS = ["acme", "globex", "initech", "umbrella"]
CROSS_TENANT = ("across-tenants", "partition-as-security-boundary", "dedicated-pool-breach")


def acceptance_cases(sample=None):
    """The name and the files of each case that is a plain `check` of a folder, or of a seeded sample of them."""
    paths = sorted(ROOT.glob("tests/acceptance/*/*.case"))
    if sample:
        paths = random.Random(0).sample(paths, sample)
    for path in paths:
        case = read_case(path)
        if not case.each("args") and not case.each("save"):
            yield path.stem, case.files


def manifests_in(files):
    """The documents of each file that holds only well-formed Kubernetes objects."""
    for name, text in files.items():
        # An inline ignore belongs to a line, and rewriting a file makes other lines.
        if not name.endswith(".yaml") or len(text) > 20_000 or "&" in text or "gpulint: ignore" in text:
            continue
        try:
            documents = [each for each in yaml.load_all(text, yaml.CSafeLoader) if each is not None]
            json.dumps(documents)
        except (yaml.YAMLError, TypeError):
            continue
        if documents and all(isinstance(each, dict) and "kind" in each for each in documents):
            yield name, documents


def as_yaml(documents):
    return yaml.dump_all(documents, Dumper=yaml.CSafeDumper, sort_keys=False)


def as_json(documents):
    return "\n".join(json.dumps(each, indent=1) for each in documents)


def shuffled(items, chance):
    return chance.sample(list(items), len(items))


def with_shuffled_keys(value, chance):
    if isinstance(value, dict):
        return {key: with_shuffled_keys(value[key], chance) for key in shuffled(value, chance)}
    return [with_shuffled_keys(item, chance) for item in value] if isinstance(value, list) else value


def verdicts(output):
    """The findings without their places."""
    fields = ("rule", "object", "severity", "confidence", "tenants", "fingerprint")
    return sorted([finding[field] for field in fields] for finding in output["findings"])


def random_node(name, chance):
    sharing = chance.choice(["none", "mps", "time-slicing", "mig"])
    labels = {"pool": name, "nvidia.com/gpu.product": "NVIDIA-A100-SXM4-80GB", "nvidia.com/gpu.count": "2"}
    if sharing in ("mps", "time-slicing"):
        labels |= {"nvidia.com/gpu.sharing-strategy": sharing, "nvidia.com/gpu.replicas": "4"}
    offers = {"nvidia.com/mig-3g.40gb": "4"} if sharing == "mig" else {"nvidia.com/gpu": "8"}
    taints = [{"key": "gpu", "effect": "NoSchedule"}] if chance.random() < 0.5 else []
    body = {"spec": {"taints": taints}, "status": {"allocatable": offers}}
    return resource("v1", "Node", name, metadata={"labels": labels}, **body)


def random_deployment(name, pools, chance):
    tenant = chance.choice(TENANTS)
    wanted = chance.choice(["nvidia.com/gpu"] * 3 + ["nvidia.com/mig-3g.40gb", "cpu"])
    container = {"name": "main", "image": "app:1", "resources": {"limits": {wanted: 1}}}
    pod = {"containers": [container]}
    if chance.random() < 0.1:
        container["securityContext"] = {"privileged": True}
    if chance.random() < 0.7:
        pod["tolerations"] = [{"key": "gpu"}]
    if chance.random() < 0.5:
        pod["nodeSelector"] = {"pool": chance.choice(pools)}
    if chance.random() < 0.3:
        others = {"matchExpressions": [{"key": "team", "operator": "NotIn", "values": [tenant]}]}
        term = {"topologyKey": "kubernetes.io/hostname", "namespaceSelector": {}, "labelSelector": others}
        pod["affinity"] = {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}}
    template = {"metadata": {"labels": {"team": tenant}}, "spec": pod}
    return resource("apps/v1", "Deployment", name, tenant, spec={"template": template})


def random_cluster(seed):
    """Its objects, and a policy."""
    chance = random.Random(seed)
    pools = ["a", "b", "c", "d"]
    objects = [random_node(pool, chance) for pool in pools]
    objects += [random_deployment(f"app{index}", pools, chance) for index in range(12)]
    tenants = {name: {"namespaces": [name], "trust": chance.choice(["internal", "external"])} for name in TENANTS}
    dedicated = {"own": {"labels": {"pool": "a"}, "dedicated-to": [chance.choice(TENANTS)]}}
    return objects, {"version": 1, "tenants": tenants, "pools": dedicated if seed % 2 else {}}


def spread_over_files(objects, policy):
    files = {f"{start:02}.yaml": as_yaml(objects[start : start + 3]) for start in range(0, len(objects), 3)}
    return files | {".gpulint.yaml": as_yaml([policy])}


def random_inputs(count):
    return ((f"seed {seed}", spread_over_files(*random_cluster(seed))) for seed in range(count))


class Invariance(Case):
    def test_order_of_files_and_documents(self):
        for seed in range(20):
            with self.subTest(seed=seed):
                objects, policy = random_cluster(seed)
                expected = verdicts(check(self.folder(spread_over_files(objects, policy))))
                self.assertTrue(expected)
                moved = spread_over_files(shuffled(objects, random.Random(seed)), policy)
                self.assertEqual(verdicts(check(self.folder(moved))), expected)

    def test_order_of_documents_and_keys_and_yaml_against_json(self):
        chance = random.Random(0)
        forms = {
            "documents": lambda documents: as_yaml(documents[::-1]),
            "keys": lambda documents: as_yaml(with_shuffled_keys(documents, chance)),
            "json": as_json,
        }
        for name, files in itertools.chain(acceptance_cases(sample=160), random_inputs(10)):
            manifests = dict(manifests_in(files))
            if not manifests:
                continue
            folder = self.folder(files | {path: as_yaml(documents) for path, documents in manifests.items()})
            expected = verdicts(check(folder))
            for form, written in forms.items():
                with self.subTest(input=name, form=form):
                    write(folder, {path: written(documents) for path, documents in manifests.items()})
                    self.assertEqual(verdicts(check(folder)), expected)

    def test_order_of_arguments_and_number_of_threads(self):
        folder = ROOT / "fixtures/ten-faults"
        paths = sorted(str(path.relative_to(folder)) for path in folder.glob("*/**/*.*"))
        for command in (["check"], ["check", "--format", "sarif"], ["model", "--format", "json"]):
            expected = gpulint(*command, "--threads", 1, *paths, cwd=folder).stdout
            self.assertIn("acme", expected)
            for threads in (2, 3, 16):
                with self.subTest(command=command, threads=threads):
                    order = shuffled(paths, random.Random(threads))
                    self.assertEqual(gpulint(*command, "--threads", threads, *order, cwd=folder).stdout, expected)

    def test_a_list_taken_item_by_item_reads_as_its_items_do(self):
        objects, policy = random_cluster(1)
        expected = verdicts(check(self.folder(spread_over_files(objects, policy))))
        filler = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "data": {"a": "x" * 200_000}}
        dump = [{"apiVersion": "v1", "items": [*objects, filler], "kind": "List"}]
        for written, threads in itertools.product((as_yaml, as_json), (1, 4)):
            with self.subTest(form=written.__name__, threads=threads):
                folder = self.folder({"dump.yaml": written(dump), ".gpulint.yaml": as_yaml([policy])})
                self.assertEqual(verdicts(check(folder, "--threads", threads)), expected)


class Screen(Case):
    def test_it_passes_over_a_broken_volume_or_crd_at_any_size(self):
        broken = {
            "volume.yaml": "apiVersion: v1\nkind: PersistentVolume\nspec: [nvidia.com/gpu\n",
            "crd.yaml": "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nspec: [nvidia.com/gpu\n",
        }
        for (name, text), beside in itertools.product(broken.items(), ({}, LARGE_CRD)):
            folder = self.folder({name: text} | beside)
            # A named file is parsed whole, but for its CRDs, which make up most of what Helm prints.
            when_named = [] if name == "crd.yaml" else [name]
            for arguments, unreadable in (([], []), (["--no-screen"], [name]), ([name, *beside], when_named)):
                with self.subTest(file=name, large=bool(beside), arguments=arguments):
                    self.assertEqual([each["file"] for each in check(folder, *arguments)["problems"]], unreadable)

    def test_it_changes_no_finding(self):
        for name, files in itertools.chain(acceptance_cases(), random_inputs(20)):
            with self.subTest(input=name):
                folder = self.folder(files)
                screened, whole = check(folder), check(folder, "--no-screen")
                self.assertEqual(screened["findings"], whole["findings"])
                self.assertEqual(screened["suppressed"], whole["suppressed"])


class Trust(Case):
    def crossings(self, objects, policy):
        output = check(self.folder(spread_over_files(objects, policy)))
        self.assertEqual(output["problems"], [])
        return {(each["rule"], each["object"]) for each in output["findings"] if each["rule"].endswith(CROSS_TENANT)}

    def test_merging_two_domains_adds_no_cross_tenant_finding(self):
        removed = 0
        for seed in range(30):
            with self.subTest(seed=seed):
                objects, policy = random_cluster(seed)
                before = self.crossings(objects, policy)
                first, *others = shuffled(TENANTS, random.Random(seed))
                policy["tenants"][first]["domain"] = "merged"
                for tenant in others:
                    policy["tenants"][tenant]["domain"] = "merged"
                    after = self.crossings(objects, policy)
                    self.assertEqual(after - before, set())
                    removed += len(before - after)
                    before = after
                self.assertEqual(before, set(), "one domain has nobody to be kept from")
        self.assertGreater(removed, 30)
