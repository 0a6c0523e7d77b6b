"""`gpulint fix`: what it edits, what it leaves and why, and how the edits reach the disk, a patch and SARIF."""

import json
import random
import subprocess
from collections import Counter

import yaml
from acceptance.case_file import read_case, unpack
from jsonschema import Draft4Validator
from manifests import HARDENED
from support import GPULINT, ROOT, SHARED, Case, check, findings, gpulint, needs_programs, needs_shared, write

QUOTA = """\
# caf\u00e9
apiVersion: v1
kind: ResourceQuota
metadata: {name: q, namespace: acme}
spec:
  hard:
    limits.nvidia.com/gpu: 2  # agreed
"""
GOOD_QUOTA = QUOTA.replace("limits.", "requests.")
NODE = """\
apiVersion: v1
kind: Node
metadata:
  name: {name}
  labels: {{nvidia.com/gpu.product: NVIDIA-L4, nvidia.com/gpu.count: "1"}}
"""
OPERATOR = """\
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: gpu-operator, namespace: gpu-operator}
spec:
  chart: {spec: {chart: gpu-operator, version: v26.7.0}}
  values:
    daemonsets:
      tolerations:
        - {key: other, operator: Exists}
"""
SHARING = """\
apiVersion: nvidia.com/v1
kind: ClusterPolicy
metadata: {name: cluster-policy}
spec: {devicePlugin: {config: {name: plugin, default: any}}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: plugin, namespace: gpu-operator}
data:
  any: |
    version: v1
    sharing:
      timeSlicing:
        resources:
          - name: nvidia.com/gpu
            replicas: 4
"""
EXCEPTIONS = """\
exceptions:
  # Until the move.
  - {rule: missing-gpu-quota, tenant: gone, reason: old}
  - rule: missing-gpu-quota
    tenant: acme
    reason: trial
    expires: 2020-01-01
fail-on: error
"""
RENDERING = "render: true\nclusters:\n  prod:\n    paths: [.]\n    charts: [{path: chart, values: [prod.yaml]}]\n"
CHART = {
    "chart/Chart.yaml": "apiVersion: v2\nname: quota\nversion: 1.0.0\n",
    "chart/templates/quota.yaml": QUOTA.split("  hard")[0] + "  hard:\n    {{- toYaml .Values.hard | nindent 4 }}\n",
}


def pod(resource="nvidia.com/gpu", space="acme", context=None):
    container = {"name": "main", "image": "app:1", "resources": {"limits": {resource: 1}}}
    if context:
        container["securityContext"] = context
    metadata = {"name": "app", "namespace": space}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": {"containers": [container]}}


def dump(tree):
    return yaml.safe_dump(tree, sort_keys=False)


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def grave(output):
    """The errors, warnings and problems."""
    found = [(each["rule"], each["object"]) for each in output["findings"] if each["severity"] != "note"]
    return Counter(found + ["problem"] * len(output["problems"]))


class FixCase(Case):
    def fixed(self, files, *arguments):
        """The files afterwards, as text."""
        self.here = self.folder(files)
        self.done = gpulint("fix", *arguments, cwd=self.here)
        return {name: data.decode() for name, data in contents(self.here).items()}

    def assert_becomes(self, files, changed, *arguments):
        self.assertEqual(self.fixed(files, *arguments), files | changed, self.done.stdout + self.done.stderr)

    def assert_left(self, files, reason, *arguments):
        self.assert_becomes(files, {}, *arguments)
        self.assertRegex(self.done.stdout, rf"(?m)^left\[.*{reason}")


class SafeFixes(FixCase):
    def test_a_quota_key_is_renamed_and_the_status_is_that_of_check_afterwards(self):
        self.assert_becomes({"q.yaml": QUOTA}, {"q.yaml": GOOD_QUOTA})
        self.assertEqual(self.done.returncode, 0)
        self.assertIn("fixed[ineffective-gpu-quota]: q.yaml:7: write `requests.nvidia.com/gpu`", self.done.stdout)

    def test_two_wrong_keys_do_not_become_one_key_twice(self):
        after = self.fixed({"q.yaml": QUOTA + "    cpu: 1\n    nvidia.com/gpu: 2\n"})
        self.assertEqual(after["q.yaml"].count("requests.nvidia.com/gpu"), 1)

    def test_two_wrong_keys_with_two_amounts_are_left(self):
        self.assert_left({"q.yaml": QUOTA + "    nvidia.com/gpu: 8\n"}, "only one can be meant")

    def test_a_resource_is_respelt_in_limits_and_requests(self):
        tree = pod("nvidia.com/gpus", context=HARDENED)
        tree["spec"]["containers"][0]["resources"]["requests"] = {"nvidia.com/gpus": 1}
        for name, text in (("p.yaml", dump(tree)), ("p.json", json.dumps(tree, indent=4))):
            self.assert_becomes({name: text}, {name: text.replace("gpus", "gpu")})

    def test_sharing_keys_are_moved_and_respelt(self):
        flat = SHARING.replace("    sharing:\n", "").replace("\n      ", "\n    ")
        outside = SHARING.replace("          - name", "          - renameByDefault: true\n            name")
        for before, after in (
            (flat, SHARING),
            (SHARING.replace("timeSlicing", "time-slicing"), SHARING),
            (SHARING.replace("            replicas", "        replicas"), SHARING),
            (outside, SHARING + "        renameByDefault: true\n"),
        ):
            with self.subTest(before):
                self.assert_becomes({"c.yaml": before}, {"c.yaml": after})

    def test_each_dead_matcher_of_an_alert_is_respelt(self):
        rule = (
            "apiVersion: monitoring.coreos.com/v1\nkind: PrometheusRule\nmetadata: {name: gpu}\nspec:\n  groups:\n"
            '  - rules:\n    - alert: Full\n      expr: "kube_node_status_capacity{resource=\\"NAME\\"}\n'
            "        < kube_pod_container_resource_limits{resource='NAME'}\"\n"
        )
        before, after = (rule.replace("NAME", name) for name in ("nvidia.com/gpu", "nvidia_com_gpu"))
        self.assert_becomes({"a.yaml": before}, {"a.yaml": after})

    def test_stale_exceptions_and_ignores_go(self):
        ignoring = GOOD_QUOTA.replace("spec:", "# gpulint: ignore[taint-bypass, missing-gpu-quota] old\nspec:")
        self.assert_becomes(
            {".gpulint.yaml": EXCEPTIONS, "q.yaml": ignoring},
            {".gpulint.yaml": "exceptions: []\n  # Until the move.\nfail-on: error\n", "q.yaml": GOOD_QUOTA},
        )

    def test_an_exception_stays_if_it_may_match_what_was_not_read(self):
        files = {".gpulint.yaml": EXCEPTIONS.split("  - rule")[0], "a/q.yaml": GOOD_QUOTA}
        self.assert_left(files, "files that were not named", "a")
        self.assert_left(files | {"broken.yaml": "kind: Pod\napiVersion: v1\nnvidia.com/gpu: [\n"}, "went unread")

    def test_what_only_live_or_since_can_use_is_not_stale(self):
        for rule in ("configuration-drift", "isolation-weakened"):
            policy = f"exceptions: [{{rule: {rule}, object: Node/n1, reason: known}}]\n"
            self.assert_becomes({".gpulint.yaml": policy, "q.yaml": f"# gpulint: ignore[{rule}]\n" + GOOD_QUOTA}, {})
            self.assertEqual(findings(check(self.here), "stale-exception"), [])

    def test_an_exception_stays_if_a_live_run_may_use_it(self):
        policy = "exceptions:\n  - {rule: privileged-gpu-workload, object: Pod/acme/debug, reason: on call}\n"
        for drift in (
            "  - {rule: configuration-drift, object: Pod/acme/debug, reason: on call}\n",
            "rules: {configuration-drift: note}\n",
        ):
            self.assert_left({".gpulint.yaml": policy + drift, "q.yaml": GOOD_QUOTA}, "runs with --live", "--unsafe")

    def test_rules_can_be_picked(self):
        files = {".gpulint.yaml": EXCEPTIONS, "q.yaml": QUOTA}
        self.assert_becomes(files, {"q.yaml": GOOD_QUOTA}, "--rule", "ineffective-gpu-quota")
        self.assert_becomes(files, {}, "--rule", "ineffective-quota")
        self.assertEqual(self.done.returncode, 2)
        self.assertIn("ineffective-gpu-quota", self.done.stderr)


class UnsafeFixes(FixCase):
    def test_hardening_waits_for_the_flag(self):
        files = {"p.yaml": dump(pod(context={"runAsNonRoot": False}))}
        self.assert_becomes(files, {})
        self.assertIn("--unsafe may mend up to 1 more", self.done.stdout)
        self.assert_becomes(files, {"p.yaml": dump(pod(context=HARDENED))}, "--unsafe")

    def test_a_context_that_a_json_patch_adds_is_hardened_there(self):
        def patching(context):
            operation = {"op": "add", "path": "/spec/containers/0/securityContext", "value": context}
            patches = [{"target": {"kind": "Pod"}, "path": "patch.yaml"}]
            kustomization = {"resources": ["p.yaml"], "patches": patches}
            return {"p.yaml": dump(pod()), "kustomization.yaml": dump(kustomization), "patch.yaml": dump([operation])}

        after = self.fixed(patching({"runAsNonRoot": True}), "--unsafe")
        self.assertEqual(yaml.safe_load(after["patch.yaml"])[0]["value"], HARDENED)
        self.assertEqual(after["p.yaml"], dump(pod()))

    def test_a_fix_brings_with_it_the_fix_of_what_it_shows_up(self):
        files = {"p.yaml": dump(pod("nvidia.com/gpus"))}
        self.assert_left(files, r"without --unsafe it would bring warning\[missing-security-context\]")
        self.assert_becomes(files, {"p.yaml": dump(pod(context=HARDENED))}, "--unsafe")

    def test_a_taint_comes_with_the_tolerations_that_it_calls_for(self):
        files = {f"{name}.yaml": NODE.format(name=name) for name in ("n1", "n2")}
        files |= {"gpu.yaml": dump(pod()), "cpu.yaml": dump(pod("cpu", "web")), "operator.yaml": OPERATOR}
        after = self.fixed(files, "--unsafe", "--rule", "gpu-node-missing-taint")
        specs = {name: yaml.safe_load(text)["spec"] for name, text in after.items()}
        toleration = {"key": "nvidia.com/gpu", "operator": "Exists", "effect": "NoSchedule"}
        for name in ("n1.yaml", "n2.yaml"):
            self.assertEqual(
                specs[name], {"taints": [{"key": "nvidia.com/gpu", "value": "true", "effect": "NoSchedule"}]}
            )
        self.assertEqual(specs["gpu.yaml"]["tolerations"], [toleration])
        self.assertEqual(specs["operator.yaml"]["values"]["daemonsets"]["tolerations"][1:], [toleration])
        self.assertEqual(after["cpu.yaml"], files["cpu.yaml"])

    def test_a_pod_that_is_pinned_to_the_pool_can_still_get_there(self):
        for key, value, is_pinned in (("kubernetes.io/hostname", "n1", True), ("kubernetes.io/os", "linux", False)):
            term = {"matchExpressions": [{"key": key, "operator": "In", "values": [value]}]}
            affinity = {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [term]}}
            for choice in ({"nodeSelector": {key: value}}, {"affinity": {"nodeAffinity": affinity}}):
                tree = pod("cpu")
                tree["spec"] |= choice
                node = NODE.format(name="n1").replace("labels: {", "labels: {kubernetes.io/os: linux, ")
                after = self.fixed({"n.yaml": node, "p.yaml": dump(tree)}, "--unsafe")
                self.assertIn("taints:", after["n.yaml"])
                self.assertEqual("tolerations:" in after["p.yaml"], is_pinned, choice)

    def test_a_pool_that_gets_no_taint_gets_a_reason(self):
        machines = read_case(ROOT / "tests/acceptance/kubernetes/pool-cluster-api-untainted.case").files["all.yaml"]
        module = 'module "eks" {{\n  source = "terraform-aws-modules/eks/aws"\n  {} = {{ gpu = {{ {} }} }}\n}}\n'
        soft = 'instance_types = ["g6.xlarge"], taints = { gpu = { key = "a", effect = "PREFER_NO_SCHEDULE" } }'
        default_pool = (
            'resource "azurerm_kubernetes_cluster" "c" {\n  name = "c"\n  default_node_pool {\n    name = "gpu"\n'
            '    vm_size = "Standard_NC24ads_A100_v4"\n  }\n}\n'
        )
        for name, text, reason in (
            ("a.yaml", machines, "its bootstrap config"),
            ("a.yaml", machines.replace("MachineDeployment", "MachineSet"), "its bootstrap config"),
            ("a.tf", module.format("self_managed_node_groups", 'instance_type = "g6.xlarge"'), "this kind of pool"),
            ("a.tf", module.format("eks_managed_node_groups", soft), "could replace"),
            ("a.tf", default_pool, "no taints for the default pool"),
            (".gpulint.yaml", "pools: {gpu: {labels: {a: b}, model: L4, taints: []}}\n", "only describes"),
        ):
            with self.subTest(text):
                self.assert_left({name: text, "q.yaml": GOOD_QUOTA}, reason, "--unsafe")

    def test_no_taint_is_added_if_a_toleration_cannot_be(self):
        files = {"n.yaml": NODE.format(name="n1"), "p.yaml": "# Code generated by a tool. DO NOT EDIT.\n" + dump(pod())}
        self.assert_left(files, "an edit to p.yaml, and that file is generated", "--unsafe")

    def test_terraform_gets_a_taint_and_a_version_where_they_are_written(self):
        groups = (
            'module "eks" {\n  source = "terraform-aws-modules/eks/aws"\n  eks_managed_node_groups = {\n    gpu = {\n'
            '      instance_types = ["g6.xlarge"]\n    }\n  }\n}\n'
            'variable "operator" {}\nresource "helm_release" "operator" {\n  name = "gpu-operator"\n'
            '  chart = "gpu-operator"\n  version = var.operator\n}\n'
        )
        after = self.fixed({"main.tf": groups, "terraform.tfvars": 'operator = "v25.3.0" # pinned\n'}, "--unsafe")
        self.assertRegex(after["terraform.tfvars"], r'^operator = "v2[6-9]\.\d+\.\d+" # pinned\n$')
        self.assertIn('      taints = {\n        gpu = {\n          key    = "nvidia.com/gpu"\n', after["main.tf"])
        self.assertEqual(grave(check(self.here)), Counter())

    def test_devices_are_constrained_though_gres_conf_is_not_in_the_input(self):
        config = (
            "ClusterName=c\nSelectType=select/cons_tres\nTaskPlugin=task/cgroup\nGresTypes=gpu\n"
            "NodeName=g1 Gres=gpu:4\nPartitionName=p Nodes=g1\n"
        )
        self.assert_becomes(
            {"slurm.conf": config, "cgroup.conf": "ConstrainDevices=no\n"},
            {"cgroup.conf": "ConstrainDevices=yes\n"},
            *("--unsafe", "--rule", "slurm-devices-unconstrained"),
        )

    def test_each_rule_with_a_fix_mends_its_kind_of_case(self):
        for name, rule, line in (
            ("admission/no-pod-security", "missing-pod-security", "pod-security.kubernetes.io/enforce: baseline"),
            ("kubernetes/flux-chart-ref", "vulnerable-gpu-stack", "26."),
            ("catalog/toolkit-container-escape", "vulnerable-gpu-stack", "version: v1.19.1\n"),
            ("slurm/devices-not-constrained", "slurm-devices-unconstrained", "\nConstrainDevices=yes\n"),
            ("slurm/no-cgroup-task-plugin", "slurm-devices-unconstrained", "=task/affinity,task/cgroup\n"),
            ("slurm/slinky-resources", "slurm-devices-unconstrained", "    ConstrainDevices=yes\n"),
            ("slurm/qos-does-not-imply-limits", "slurm-limits-not-enforced", "AccountingStorageEnforce=qos,limits\n"),
            ("slurm/account-gate-unenforced", "slurm-gate-not-enforced", "AccountingStorageEnforce=associations\n"),
            ("slurm/shard-untracked", "slurm-gpu-not-accounted", "=gres/gpu,gres/shard\n"),
            ("slurm/exclusive-user-on-default", "slurm-exclusivity-ineffective", "biology ExclusiveUser=YES\n"),
            ("slurm/suspend", "slurm-suspend-holds-gpu", "PriorityTier=1 PreemptMode=REQUEUE\n"),
            ("slurm/ssh-not-contained", "slurm-job-exposure", "PrologFlags=Alloc,Contain\n"),
            ("platforms/terraform-aks-pools", "gpu-node-missing-taint", '"nvidia.com/gpu=true:NoSchedule"'),
        ):
            with self.subTest(name):
                files = read_case(ROOT / f"tests/acceptance/{name}.case").files
                after = self.fixed(files, "--unsafe", "--rule", rule)
                self.assertNotIn(line, "".join(files.values()))
                self.assertIn(line, "".join(after.values()))
                self.assertLess(*(len(findings(check(each), rule)) for each in (self.here, self.folder(files))))


class WhatIsLeft(FixCase):
    def test_an_edit_that_brings_an_error_is_left_and_the_others_are_made(self):
        files = {f"{space}.yaml": dump(pod(space=space, context=HARDENED)) for space in ("acme", "globex")}
        files |= {f"q{i}.yaml": QUOTA.replace("acme", space) for i, space in enumerate(("acme", "globex", "initech"))}
        files["c.yaml"] = SHARING.replace("timeSlicing", "time-slicing")
        quotas = {name: text.replace("limits.", "requests.") for name, text in files.items() if name.startswith("q")}
        self.assert_becomes(files, quotas)
        self.assertRegex(self.done.stdout, r"left\[ignored-sharing-setting\]: .*error\[time-slicing-across-tenants\]")

    def test_a_base_is_edited_only_if_every_overlay_has_the_finding(self):
        files = {"base/q.yaml": QUOTA, "base/kustomization.yaml": "resources: [q.yaml]\n"}
        files |= {f"{name}/kustomization.yaml": f"namespace: {name}\nresources: [../base]\n" for name in ("one", "two")}
        self.assert_becomes(files, {"base/q.yaml": GOOD_QUOTA})
        excepted = "exceptions: [{rule: ineffective-gpu-quota, object: ResourceQuota/two/q, reason: wanted}]\n"
        self.assert_left(files | {".gpulint.yaml": excepted}, "also serves ResourceQuota/two/q")

    def test_an_anchor_is_edited_only_if_every_alias_has_the_finding(self):
        trees = [pod(space=space, context={"runAsNonRoot": True}) for space in ("acme", "globex")]
        containers = [tree["spec"]["containers"][0] for tree in trees]
        containers[1]["securityContext"] = containers[0]["securityContext"]
        both = dump({"apiVersion": "v1", "kind": "List", "items": trees})
        after = self.fixed({"l.yaml": both}, "--unsafe")["l.yaml"]
        self.assertEqual((after.count("*id001"), after.count("readOnlyRootFilesystem")), (1, 1))
        del containers[1]["resources"]
        one = dump({"apiVersion": "v1", "kind": "List", "items": trees})
        self.assert_left({"l.yaml": one}, "also serves Pod/globex/app", "--unsafe")

    def test_what_a_program_wrote_is_left(self):
        self.assert_left({"q.yaml": "# Generated by tenants.py\n" + QUOTA}, "generated")
        self.assert_left({"q.yaml": "---\n# Source: quota/templates/q.yaml\n" + QUOTA}, "generated")
        self.assert_left({"q.yaml": QUOTA, "q.yaml.j2": QUOTA.replace("2 ", "{{ gpus }} ")}, "generated")
        live = "acme, uid: 6f1c, resourceVersion: '7', creationTimestamp: '2026-01-01T00:00:00Z'"
        self.assert_left({"q.yaml": QUOTA.replace("acme", live)}, "a dump of a cluster")
        done = gpulint("fix", "-", cwd=self.folder(), stdin=QUOTA)
        self.assertEqual(done.returncode, 1)
        self.assertIn("came from standard input", done.stdout)

    @needs_programs("helm")
    def test_a_release_s_values_are_edited_and_a_chart_s_defaults_are_not(self):
        values = "hard:\n  limits.nvidia.com/gpu: 2\n"
        files = CHART | {".gpulint.yaml": RENDERING, "chart/values.yaml": "hard: {}\n", "prod.yaml": values}
        self.assert_becomes(files, {"prod.yaml": values.replace("limits.", "requests.")})
        self.assert_left(files | {"chart/values.yaml": values, "prod.yaml": "{}\n"}, "a chart's default")

    @needs_programs("helm")
    def test_a_value_that_a_chart_makes_a_key_of_keeps_its_own_key(self):
        files = CHART | {
            ".gpulint.yaml": RENDERING,
            "chart/templates/quota.yaml": QUOTA.replace("limits.nvidia.com/gpu", "{{ .Values.key }}"),
            "chart/values.yaml": "key: cpu\n",
            "prod.yaml": "key: limits.nvidia.com/gpu\n",
        }
        self.assert_left(files, "the key is worked out")


class Writing(FixCase):
    FORMS = (
        lambda text: text.encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.rstrip("\n").encode("latin-1"),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: text.encode("utf-16-be"),
    )

    def saved_forms(self, quota, context):
        text = quota + "---\n" + dump(pod(context=context))
        return {f'a {i}/"\u00e9".yaml': form(text.replace("acme", f"team{i}")) for i, form in enumerate(self.FORMS)}

    def test_the_encoding_the_line_ends_and_the_mode_stay(self):
        folder = self.folder(self.saved_forms(QUOTA, None))
        path = next(folder.glob("*/*"))
        path.chmod(0o750)
        gpulint("fix", "--unsafe", cwd=folder)
        self.assertEqual(contents(folder), self.saved_forms(GOOD_QUOTA, HARDENED))
        self.assertEqual(path.stat().st_mode & 0o777, 0o750)

    @needs_programs("git")
    def test_git_applies_the_patch_to_the_same_effect(self):
        before = self.saved_forms(QUOTA, None)
        folder = self.folder(before)
        done = subprocess.run([GPULINT, "fix", "--unsafe", "--diff"], cwd=folder, capture_output=True, check=False)
        self.assertEqual((done.returncode, contents(folder)), (1, before))
        subprocess.run(["git", "apply"], cwd=folder, input=done.stdout, capture_output=True, check=True)
        self.assertEqual(contents(folder), self.saved_forms(GOOD_QUOTA, HARDENED))

    def test_a_read_only_file_is_refused_by_name(self):
        folder = self.folder({"a.yaml": QUOTA, "b.yaml": QUOTA.replace("acme", "globex")})
        (folder / "a.yaml").chmod(0o444)
        done = gpulint("fix", cwd=folder)
        self.assertIn("a.yaml is read-only", done.stdout)
        self.assertEqual((done.returncode, (folder / "a.yaml").read_text()), (1, QUOTA))
        self.assertIn("requests.", (folder / "b.yaml").read_text())

    def test_a_link_is_followed_only_within_the_repository(self):
        outer = self.folder({"outside.yaml": QUOTA, "repo/.hidden/q.yaml": QUOTA.replace("acme", "globex")})
        folder = outer / "repo"
        (folder / "out.yaml").symlink_to("../outside.yaml")
        (folder / "in.yaml").symlink_to(".hidden/q.yaml")
        self.assertIn("out.yaml is a link out of the repository", gpulint("fix", "out.yaml", cwd=folder).stdout)
        self.assertIn("skipped: out.yaml:1: this symbolic link leads out", gpulint("fix", cwd=folder).stdout)
        self.assertEqual((outer / "outside.yaml").read_text(), QUOTA)
        self.assertTrue((folder / "in.yaml").is_symlink())
        self.assertIn("requests.", (folder / "in.yaml").read_text())


class Offers(FixCase):
    def sarif(self):
        flat = SHARING.replace("    sharing:\n", "").replace("\n      ", "\n    ")
        files = {"q.yaml": QUOTA, "c.yaml": flat.replace("\n", "\r\n"), "p.yaml": dump(pod("nvidia.com/gpus"))}
        self.here = self.folder(files)
        return json.loads(gpulint("check", "--format", "sarif", cwd=self.here).stdout)

    def test_check_counts_the_safe_fixes_that_can_be_written(self):
        generated = "# DO NOT EDIT\n" + QUOTA.replace("acme", "globex")
        folder = self.folder({"q.yaml": QUOTA, "generated.yaml": generated, "p.yaml": dump(pod())})
        self.assertIn("`gpulint fix` can mend up to 1 finding;", gpulint("check", cwd=folder).stdout)
        gpulint("fix", cwd=folder)
        self.assertNotIn("gpulint fix", gpulint("check", cwd=folder).stdout)

    def test_the_fixes_in_sarif_do_what_fix_does(self):
        results = self.sarif()["runs"][0]["results"]
        texts = {name: data.decode() for name, data in contents(self.here).items()}
        for change in (
            change for each in results for fix in each.get("fixes", []) for change in fix["artifactChanges"]
        ):
            name = change["artifactLocation"]["uri"]
            lines = texts[name].splitlines(keepends=True)
            for each in reversed(change["replacements"]):
                region = each["deletedRegion"]
                begin, end = (
                    len("".join(lines[: region[f"{side}Line"] - 1])) + region[f"{side}Column"] - 1
                    for side in ("start", "end")
                )
                texts[name] = texts[name][:begin] + each.get("insertedContent", {}).get("text", "") + texts[name][end:]
        self.assertIn("Fixed 2 findings in 2 files", gpulint("fix", cwd=self.here).stdout)
        self.assertEqual({name: text.encode() for name, text in texts.items()}, contents(self.here))

    @needs_shared("corpus/sarif")
    def test_sarif_with_fixes_follows_the_schema(self):
        schema = json.loads((SHARED / "corpus/sarif/sarif-schema-2.1.0.json").read_text(encoding="utf-8"))
        Draft4Validator(schema).validate(self.sarif())


class OnEveryCase(Case):
    def test_fixing_adds_no_finding_and_fixing_twice_changes_nothing(self):
        """Each case is saved with line ends that its seed picks."""
        changed = 0
        for path in sorted(ROOT.glob("tests/acceptance/*/*.case")):
            case = read_case(path)
            if case.each("args") or case.each("stdin"):
                continue
            folder = self.folder()
            unpack(case, folder)
            if not case.each("save") and random.Random(path.stem).random() < 0.3:
                write(folder, {name: text.replace("\n", "\r\n") for name, text in case.files.items()})
            with self.subTest(path.stem):
                written = contents(folder)
                done = gpulint("fix", "--unsafe", cwd=folder)
                self.assertIn(done.returncode, (0, 1, 2), done.stderr)
                if (once := contents(folder)) == written:
                    continue
                changed += 1
                after = check(folder)
                self.assertEqual(done.returncode, after["status"])
                self.assertEqual(grave(after) - grave(check(self.folder(written))), Counter())
                self.assertIn("Fixed nothing", gpulint("fix", "--unsafe", cwd=folder).stdout)
                self.assertEqual(contents(folder), once)
        self.assertGreater(changed, 200)
