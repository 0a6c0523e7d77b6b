"""Every input that can bear on the answer is read or listed, and the first screen holds little else."""

import json
import re

import yaml
from manifests import json_documents
from small_cluster import node, on_one_gpu, pod, yaml_pod
from support import ROOT, Case, check, findings, gpulint, objects, write

PRIVILEGED = "privileged-gpu-workload"
POD = yaml_pod()
JSON_POD = json.dumps(yaml.safe_load(POD))
STRAY_LINES = ("Warning: v1 Endpoints is deprecated\n", "Connection to bastion closed.\n", "---\n")


def piped(text, *arguments):
    return check(ROOT, *arguments, "-", stdin=text)


def places(entries):
    return sorted({entry["file"] for entry in entries})


def dump(form, padding=0):
    """A List in kubectl's order of keys, whose last item is a privileged pod."""
    note = {"template": "one\n{{ two }}\nthree\n", "zeros": "0" * padding}
    first = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"annotations": note, "name": "acme"}}
    whole = {"apiVersion": "v1", "items": [first, yaml.safe_load(POD)], "kind": "List"}
    whole["metadata"] = {"resourceVersion": ""}
    return json.dumps(whole, indent=4) + "\n" if form == "json" else yaml.dump(whole)


def damaged(text, step):
    """Cuts and stray lines at every `step`th line after the List's head, and the ways in which `>>` adds to it."""
    lines = text.splitlines(keepends=True)
    for number in range(3, len(lines), step):
        head = "".join(lines[:number])
        yield head + lines[number][: len(lines[number]) * 2 // 3]
        for stray in STRAY_LINES:
            yield head + stray + "".join(lines[number:])
    harmless = text.replace("true", "false")
    yield from (STRAY_LINES[0] + text, text + harmless, harmless + text, text + "NAME   READY\nbench  1/1\n")


class Dumps(Case):
    def test_a_damaged_dump_never_passes(self):
        """Each gives a problem, or still gives its privileged pod. They lie side by side, to be checked in one run."""
        for form, padding, step in (("yaml", 0, 1), ("json", 0, 1), ("yaml", 140_000, 6), ("json", 140_000, 10)):
            texts = damaged(dump(form, padding), step)
            files = {f"{number}.{form}": text for number, text in enumerate(texts)}
            folder = self.folder(files)
            for arguments in ([], files):
                with self.subTest(form=form, padding=padding, named=bool(arguments)):
                    output = check(folder, *arguments)
                    found = [each["location"] for each in findings(output, PRIVILEGED)]
                    self.assertEqual(set(files) - set(places(output["problems"] + found)), set())

    def test_a_dump_that_ends_before_its_items_is_listed_and_refused_if_named(self):
        for form in ("yaml", "json"):
            text = dump(form)
            ends = range(text.index("apiVersion") + len("apiVersion"), text.index("items") + len("items") + 1)
            files = {f"{end}.{form}": text[:end] for end in ends}
            folder = self.folder(files)
            with self.subTest(form):
                found = check(folder)
                self.assertEqual((found["problems"], places(found["skipped"])), ([], sorted(files)))
                self.assertTrue(all(each["bears_on_answer"] for each in found["skipped"]))
                self.assertEqual(places(check(folder, *files)["problems"]), sorted(files))
        self.assertEqual(piped("apiVersion: v1\n")["status"], 2)

    def test_a_whole_dump_is_read_and_a_cut_one_refused_in_a_pipe(self):
        for form in ("yaml", "json"):
            for padding in (0, 140_000):
                with self.subTest(form=form, padding=padding):
                    text = dump(form, padding)
                    output = piped(text)
                    self.assertEqual((output["problems"], objects(output, PRIVILEGED)), ([], ["Pod/acme/bench"]))
                    self.assertEqual(piped(text[: text.rindex("kind")])["status"], 2)

    def test_a_pipe_with_no_objects_is_not_complete(self):
        for text in ("", "NAME    READY\nbench   1/1\n", "error: You must be logged in to the server\n"):
            with self.subTest(text):
                output = piped(text, "--require-complete")
                self.assertEqual((output["status"], places(output["skipped"])), (2, ["<stdin>"]))


HOOK = "---\n# Source: chat/templates/hook.yaml\n" + yaml_pod(name="hook").replace(", namespace: acme", "")
MANIFEST = "---\n# Source: chat/templates/pod.yaml\n" + POD
RELEASE = f"""\
Release "chat" does not exist. Installing it now.
level=WARN msg="this chart is deprecated"
NAME: chat
LAST DEPLOYED: Mon Jan  4 10:00:00 2027
NAMESPACE: globex
STATUS: pending-install
COMPUTED VALUES:
apiVersion: v2

HOOKS:
{HOOK}MANIFEST:
{MANIFEST}
NOTES:
Thanks: and now: this
---------------------
  apiVersion: v1
cat <<EOF | kubectl apply -f -
---
{yaml_pod(name="example")}EOF
"""


class HelmOutput(Case):
    def assert_read(self, text, expected):
        output = piped(text)
        self.assertEqual((output["problems"], output["skipped"], objects(output, PRIVILEGED)), ([], [], expected))

    def test_a_dry_run_gives_its_hooks_and_manifests_and_not_the_examples_in_its_notes(self):
        self.assert_read(RELEASE, ["Pod/acme/bench", "Pod/globex/hook"])

    def test_a_manifest_that_is_joined_on_after_the_notes_is_read(self):
        self.assert_read(
            RELEASE + "---\n" + yaml_pod(name="more"), ["Pod/acme/bench", "Pod/acme/more", "Pod/globex/hook"]
        )

    def test_warnings_are_passed_over(self):
        for line in (
            "WARNING: This chart is deprecated\n",
            "install.go:225: 2027-01-04 10:00:00 [debug] CHART PATH: /chat\n",
            "W0104 10:00:00.000000   12 warnings.go:70] spec: deprecated: yes\n",
        ):
            with self.subTest(line):
                self.assert_read(line + MANIFEST + line, ["Pod/acme/bench"])

    def test_an_error_is_a_problem_wherever_it_stands(self):
        error = "Error: YAML parse error on chat/templates/job.yaml\n"
        for text in (error + MANIFEST, MANIFEST + error):
            output = piped(text)
            self.assertEqual((output["status"], objects(output, PRIVILEGED)), (2, ["Pod/acme/bench"]))


class Disguises(Case):
    def test_the_screen_is_not_misled(self):
        idle = POD.replace("kind: Pod", "kind: ServiceAccount")
        files = {
            "quoted.yaml": idle + '"kind": Pod\n',
            "spaced.yaml": idle + "kind : Pod\n",
            "escaped.json": JSON_POD.replace("apiVersion", "api\\u0056ersion"),
        }
        found = [each["location"] for each in findings(check(self.folder(files)), PRIVILEGED)]
        self.assertEqual(places(found), sorted(files))

    def test_an_object_cannot_pose_as_the_header_of_a_release(self):
        output = check(self.folder({"pod.yaml": f"NAME: a\nSTATUS: b\n{POD}---\n# Source: c\n"}))
        self.assertEqual(places(output["problems"]), ["pod.yaml"])


CAN_BEAR = {
    **{f"pod.{suffix}": POD for suffix in ("yaml.j2", "yml.tmpl", "yaml.dist", "yaml-template", "txt")},
    "placeholder.tpl": "apiVersion: v1\nkind: Pod\nlimits:\n  ${GPU_RESOURCE}: 1\n",
    "placeholder.yaml": "apiVersion: v1\nkind: Pod\nlimits:\n  {{ gpu_resource }}: 1\n",
    ".hidden/runtime.yaml": "apiVersion: v1\nkind: Pod\nspec: {runtimeClassName: nvidia}\n",
    "pods.jsonl": f"{JSON_POD}\n{JSON_POD}\n",
    "array.json": f"[{JSON_POD}]",
    "array.yaml": f"- {JSON_POD}\n",
    "counts.json": '{"$schema": "./pool.json", "pools": [{"gpus": 8}]}',
    "counts.yaml": "- {gpus: 8, team: vision}\n",
    "machines.yaml": "groups: [{instanceType: p4d.24xlarge}]\n",
    "models.yaml": "machines: [{model: H100}]\n",
    "short-models.yaml": "machines: [{accelerator: T4}]\n",
    "pool.toml": 'gpu_type = "a100"\n',
    "gpulint-pool.tf": "gpu_count = 4\n",
    "Makefile": "run:\n\tkubectl run bench --limits=nvidia.com/gpu=1\n",
    "slurm/blueprint.yaml": "modules:\n- source: community/modules/compute/schedmd-slurm-gcp-v6-nodeset\n",
    "slurm/deepops.yml": "slurm_max_job_timelimit: INFINITE\n",
    "slurm/deepops-k8s.yml": "k8s_gpu_mig_strategy: mixed\n",
    "slurm/group_vars/galaxy": "slurm_nodes:\n- {name: a, Gres: 'gpu:2'}\n",
    "slurm/openhpc.yml": "openhpc_nodegroups: [{name: a}]\n",
    "slurm/play.yml": "- hosts: all\n  vars:\n    slurm_config: '{{ site }}'\n",
    "slurm/job_submit.lua": "function slurm_job_submit(job)\nend\n",
    "slurm/cli_filter.lua": "function slurm_cli_pre_submit(options)\nend\n",
    "pulumi/index.ts": "const limits = {'nvidia.com/gpu': 1};\n",
}
CANNOT_BEAR = {
    "README.md": POD,
    "pulumi/Pulumi.yaml": "name: platform\n",
    "web/form.ts": "const limits = {'nvidia.com/gpu': 1};\n",
    "test_limits.py": "assert limits['nvidia.com/gpu']\n",
    "dns.tf": "# nvidia.com/gpu\nzone = 1\n",
    "train.yaml": "trainer: {gpus: 8}\n",
    "filebeat.yml": "paths: [/var/log/slurm]\n{% if debug %}level: debug{% endif %}\n",
    "dashboard.json": '{"datasource": "x", "expr": "requests{resource=nvidia.com/gpu}"}',
    "ids.yaml": "id: 1f0c-a100-4b2e\n",
}


class Accounting(Case):
    def test_what_can_bear_is_listed_and_counted_and_nothing_else_is(self):
        folder = self.folder(CAN_BEAR | CANNOT_BEAR)
        for arguments in ([], ["--no-screen"]):
            output = check(folder, *arguments)
            self.assertEqual(places(each for each in output["skipped"] if each["bears_on_answer"]), sorted(CAN_BEAR))
            self.assertEqual((output["status"], output["examined"]["unread_files"]), (0, len(CAN_BEAR)))
        last_line = gpulint("check", cwd=folder).stdout.splitlines()[-1]
        self.assertIn(f"{len(CAN_BEAR)} files that can bear on the answer went unread", last_line)

    def test_json_lines_are_read_under_a_name_of_json_or_when_named(self):
        lines = f"{JSON_POD}\n{JSON_POD.replace('bench', 'other')}\n"
        for name, argument in (("pods.json", "."), ("pods.jsonl", "pods.jsonl")):
            output = check(self.folder({name: lines}), argument)
            self.assertEqual(objects(output, PRIVILEGED), ["Pod/acme/bench", "Pod/acme/other"])

    def test_a_chart_is_one_entry_at_a_template_of_objects(self):
        templates = {
            f"templates/{name}": "kind: Pod\n{{ .Values.gpus }}: nvidia.com/gpu\n"
            for name in ("_a.tpl", "b.yaml", "c.yaml")
        }
        output = check(self.folder({"Chart.yaml": "name: chat\n"} | templates))
        self.assertEqual((places(output["skipped"]), output["examined"]["unread_files"]), (["templates/b.yaml"], 3))

    def test_patches_of_a_remote_base_bear_only_if_they_name_gpus(self):
        def patch(kind, path):
            return {"target": {"kind": kind, "name": "a"}, "patch": json.dumps([{"op": "remove", "path": path}])}

        patches = [patch("ClusterRole", "/rules"), patch("ResourceQuota", "/spec/hard/nvidia.com~1gpu")]
        kustomization = yaml.dump({"resources": ["https://example.com/base"], "patches": patches})
        skipped = check(self.folder({"kustomization.yaml": kustomization}))["skipped"]
        self.assertEqual([each["bears_on_answer"] for each in skipped], [False, True, True])

    def test_a_named_folder_brings_its_policy(self):
        policy = "custom-rules: [{id: registry, require: {image: good/*}}]\n"
        output = check(self.folder({"fleet/pod.yaml": POD, "fleet/.gpulint.yaml": policy}), "fleet")
        self.assertEqual(objects(output, "custom/registry"), ["Pod/acme/bench"])


class FirstScreen(Case):
    def test_overlays_that_share_a_line_give_one_entry(self):
        files = {f"{name}/kustomization.yaml": f"namespace: {name}\nresources: [../base]\n" for name in "abc"}
        folder = self.folder(files | {"base/pod.yaml": POD, "base/kustomization.yaml": "resources: [pod.yaml]\n"})
        text = gpulint("check", cwd=folder).stdout
        self.assertEqual(text.count(f"error[{PRIVILEGED}]"), 1)
        self.assertIn("the same line gives Pod/b/bench and Pod/c/bench", text)
        self.assertEqual(len(findings(check(folder), PRIVILEGED)), 3)

    def test_missing_security_contexts_are_folded_below_the_rest(self):
        spaces = [f"team{number}" for number in range(12)]
        text = gpulint("check", cwd=self.folder(on_one_gpu(*spaces))).stdout
        tags = re.findall(r"^\w+\[([\w-]+)\]", text, flags=re.MULTILINE)
        self.assertEqual(tags[tags.index("missing-security-context") :], ["missing-security-context"] * 2)
        self.assertIn("2 more places", text)

    def test_the_line_of_policy_ends_the_sharing_findings_and_brings_no_error(self):
        privileged = yaml.safe_load(POD.replace("acme", "tools").replace("nvidia.com/gpu", "cpu"))
        alone = pod("alone", pool="n2")
        folder = self.folder(on_one_gpu("acme", "globex", "no") | {"more.yaml": alone + json_documents(privileged)})
        write(folder, {"n2.yaml": node("n2")})
        before = check(folder)
        [line] = re.findall(r"^  (tenants: .*)$", gpulint("check", cwd=folder).stdout, flags=re.MULTILINE)
        write(folder, {".gpulint.yaml": line})
        after = check(folder)
        self.assertTrue(findings(before, "mps-across-tenants"))
        self.assertEqual([each["rule"] for each in after["findings"] if each["severity"] == "error"], [])
        self.assertEqual(findings(after, "unassigned-workload"), [])
        self.assertNotIn("policy:", gpulint("check", cwd=folder).stdout)

    def test_it_gives_a_pipeline_no_command(self):
        commands = "##vso[task.setvariable variable=x]y ##[error]z ##teamcity[a]"
        text = gpulint("check", cwd=self.folder({"pod.yaml": POD.replace("true}", f"true}}  # {commands}")})).stdout
        self.assertIn("task.setvariable", text)
        self.assertNotRegex(text, r"##\w*\[")
