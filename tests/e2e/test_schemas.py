"""schemas/ agrees with what gpulint writes, and with the policies that it accepts and refuses."""

import json
import re

import yaml
from acceptance.case_file import read_case, unpack
from json_schemas import validator
from reference_fleet import REFERENCE
from support import ROOT, Case, check, gpulint, model

FIXTURES = [ROOT / "fixtures" / name for name in ("demo", "reference", "ten-faults", "cluster-dump")]
ACCEPTANCE = ROOT / "tests" / "acceptance"
CASE_FOLDERS = ("core", "catalog", "repositories", "slurm", "workflow")

SHORT_POLICIES = ("", "tenants: {acme: }", "admission: PodNodeSelector")
BAD_POLICIES = (
    "version: 2",
    "tenant: {}",
    "tenants: [acme]",
    "tenants: {acme: {namespace: acme}}",
    "tenants: {acme: {trust: hostile}}",
    "tenants: {acme: {class: inference}}",
    "tenants: {acme: {mechanisms: [timeslicing]}}",
    "tenants: {acme: {min-tier: kata}}",
    "keys: {team: example.com/team}",
    "pools: {a: {taints: [gpu=true]}}",
    "pools: {a: {node-count: -1}}",
    "pools: {a: {offers: [{count: 1}]}}",
    "pools-complete: maybe",
    "admission: [Kyverno]",
    "slurm-version: latest",
    "clusters: {prod: {terraform: [{var-files: [a.tfvars]}]}}",
    "clusters: {prod: {charts: [{values: [a.yaml]}]}}",
    "rules: {taint-bypass: fatal}",
    "fail-on: always",
    "exceptions: [{rule: taint-bypass, tenant: acme}]",
    "exceptions: [{rule: taint-bypass, reason: agreed}]",
    "exceptions: [{rule: taint-bypass, tenant: acme, reason: agreed, expires: soon}]",
    "custom-rules: [{id: empty}]",
    "custom-rules: [{id: two words, forbid: {tier: vm}}]",
    "custom-rules: [{id: colour, forbid: {colour: red}}]",
)


def load_policy(text):
    """As an editor sees it: JSON has no dates."""
    return json.loads(json.dumps(yaml.safe_load(text), default=str))


class Schemas(Case):
    def assert_valid(self, name, value):
        self.assertEqual([f"{error.json_path}: {error.message}" for error in validator(name).iter_errors(value)], [])

    def assert_outputs_valid(self, folder, *arguments):
        output = check(folder, *arguments)
        del output["status"]
        self.assert_valid("findings", output)
        self.assert_valid("model", model(folder, "--pairs"))
        return output

    def test_output_for_the_fixtures(self):
        for folder in FIXTURES:
            with self.subTest(folder.name):
                self.assert_outputs_valid(folder)

    def test_output_and_policy_of_the_acceptance_cases(self):
        filled = set()
        for path in sorted(path for name in CASE_FOLDERS for path in (ACCEPTANCE / name).glob("*.case")):
            with self.subTest(path.stem):
                case, folder = read_case(path), self.folder()
                unpack(case, folder)
                output = self.assert_outputs_valid(folder)
                filled |= {key for key, value in output.items() if value}
                if ".gpulint.yaml" in case.files and not output["problems"]:
                    self.assert_valid("policy", load_policy(case.files[".gpulint.yaml"]))
        self.assertLessEqual({"findings", "suppressed", "problems", "skipped"}, filled)

    def test_a_baseline_and_what_it_suppresses(self):
        demo, baseline = ROOT / "fixtures" / "demo", self.folder() / "baseline.json"
        gpulint("check", "--write-baseline", baseline, cwd=demo)
        written = json.loads(baseline.read_text())
        self.assert_valid("baseline", written)
        self.assertTrue(written["items"])
        self.assertEqual(
            len(self.assert_outputs_valid(demo, "--baseline", baseline)["suppressed"]), len(written["items"])
        )

    def test_good_policies_pass_both_the_schema_and_gpulint(self):
        manual = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs" / "policy.md").read_text(), re.DOTALL)
        self.assertTrue(manual)
        for text in [*manual, (REFERENCE / ".gpulint.yaml").read_text(), *SHORT_POLICIES]:
            with self.subTest(text[:30]):
                self.assert_valid("policy", load_policy(text))
                chart = {"charts/chat/Chart.yaml": "name: chat\n", "charts/chat/lab.yaml": "replicas: 1\n"}
                folder = self.folder({".gpulint.yaml": text, **chart})
                self.assertEqual(check(folder, "--no-render")["problems"], [])

    def test_a_cluster_may_have_nothing_but_its_name(self):
        text = "clusters: {prod: }"
        self.assert_valid("policy", load_policy(text))
        pool = 'resource "aws_eks_node_group" "gpu" {\n  cluster_name = "prod"\n  instance_types = ["g5.xlarge"]\n}\n'
        self.assertEqual(check(self.folder({".gpulint.yaml": text, "main.tf": pool}))["problems"], [])

    def test_bad_policies_fail_both(self):
        for text in BAD_POLICIES:
            with self.subTest(text):
                self.assertFalse(validator("policy").is_valid(load_policy(text)))
                output = check(self.folder({".gpulint.yaml": text + "\n"}))
                self.assertEqual({each["file"] for each in output["problems"]}, {".gpulint.yaml"})
                self.assertEqual(output["status"], 2)
