"""Terraform through the binary: plans and their secrets, limits, and the gate."""

import json

from git_repository import Repository, commit
from support import Case, check, gpulint, needs_programs, objects, write

SECRET = "hunter2"
UNTAINTED = "gpu-node-missing-taint"
GROUP = 'resource "aws_eks_node_group" "{name}" {{\n  instance_types = ["g6.xlarge"]\n  {line}\n}}\n'


def planned(name, values, kind="aws_eks_node_group", sensitive=None):
    fields = {"mode": "managed", "type": kind, "name": name, "values": values, "sensitive_values": sensitive or {}}
    return {"address": f"module.eks.{kind}.{name}", **fields}


def plan():
    group = {"instance_types": ["g6.xlarge"], "tags": {"token": SECRET}}
    resources = [
        planned("open", group | {"taint": [], "labels": {"key": SECRET}}, sensitive={"labels": {"key": True}}),
        planned("tainted", group | {"taint": [{"key": "gpu", "value": "", "effect": "NO_SCHEDULE"}]}),
        planned("later", group),
        planned("vm", {"instance_type": "p5.48xlarge", "user_data": SECRET}, "aws_instance"),
    ]
    return {
        "format_version": "1.2",
        "terraform_version": "1.11.5",
        "variables": {"password": {"value": SECRET}},
        "planned_values": {"root_module": {"child_modules": [{"address": "module.eks", "resources": resources}]}},
        "resource_changes": [{"address": resources[2]["address"], "change": {"after_unknown": {"taint": True}}}],
    }


class Plans(Case):
    def test_absent_taints_are_told_from_unknown_ones(self):
        output = check(self.folder({"plan.json": json.dumps(plan())}))
        self.assertEqual(objects(output, UNTAINTED), ["NodePool/open"])
        messages = sorted(each["message"] for each in output["skipped"])
        self.assertEqual(len(messages), 2)
        self.assertIn("the taints of node group later", messages[0])
        self.assertIn("aws_instance.vm", messages[1])

    def test_a_plan_wins_over_its_modules_only_if_it_is_named(self):
        files = {"plan.json": json.dumps(plan()), "eks/main.tf": GROUP.format(name="tainted", line="")}
        folder = self.folder(files)
        for paths, untainted in [([], ["open", "tainted"]), (["plan.json", "eks"], ["open"])]:
            self.assertEqual(objects(check(folder, *paths), UNTAINTED), [f"NodePool/{name}" for name in untainted])

    def test_no_output_quotes_a_plan(self):
        text = json.dumps(plan())
        folder = self.folder({"plan.json": text})
        formats = [["check", "--format", each] for each in ["text", "json", "sarif"]]
        for command in [*formats, ["model", "--format", "json"], ["report", "--format", "html"]]:
            with self.subTest(command):
                done = gpulint(*command, cwd=folder)
                self.assertIn("open", done.stdout)
                self.assertNotIn(SECRET, done.stdout + done.stderr)
        self.assertIn("module.eks.aws_eks_node_group.open", gpulint("check", "-", cwd=folder, stdin=text).stdout)

    def test_a_plan_that_is_cut_short_is_a_problem_and_is_not_quoted(self):
        text = json.dumps(plan())
        done = gpulint("check", cwd=self.folder({"plan.json": text[: text.index(SECRET) + len(SECRET)]}))
        self.assertEqual(done.returncode, 2)
        self.assertNotIn(SECRET, done.stdout + done.stderr)


class Limits(Case):
    def refused(self, declarations, value, limit):
        pools = GROUP.format(name="large", line=f"labels = {value}") + GROUP.format(name="sound", line="")
        output = check(self.folder({"main.tf": declarations + pools}))
        self.assertEqual(output["status"], 2)
        self.assertIn(limit, output["problems"][0]["message"])
        self.assertEqual(objects(output, UNTAINTED), ["NodePool/sound"])

    def test_a_value_that_doubles(self):
        for twice in ["[local.v{0}, local.v{0}]", '"${{local.v{0}}}${{local.v{0}}}"']:
            steps = "".join(f"  v{i + 1} = {twice.format(i)}\n" for i in range(60))
            self.refused(f'locals {{\n  v0 = "x"\n{steps}}}\n', "local.v60", "1,000,000 parts")

    def test_a_product_of_ranges(self):
        self.refused("", "setproduct(range(100), range(1000), range(1000))", "2,000,000 steps")

    def test_a_long_chain_of_locals(self):
        steps = "".join(f"  v{i + 1} = local.v{i}\n" for i in range(2000))
        self.refused(f"locals {{\n{steps}}}\n", "local.v2000", "500 expressions")

    def test_modules_that_multiply(self):
        calls = "".join(f'module "{name}" {{ source = "../m{{0}}" }}\n' for name in "abcd")
        files = {f"m{i}/main.tf": calls.replace("{0}", str(i + 1)) for i in range(20)}
        output = check(self.folder(files | {"m20/main.tf": GROUP.format(name="gpu", line="")}))
        self.assertIn("10,000 copies", output["problems"][0]["message"])
        far_from_gpus = check(self.folder(files | {"m20/main.tf": 'resource "aws_eks_cluster" "main" {}\n'}))
        self.assertEqual(far_from_gpus["problems"], [])
        self.assertIn("10,000 copies", far_from_gpus["skipped"][0]["message"])


class Files(Repository):
    def test_nothing_outside_the_repository_or_in_git_is_read(self):
        outer = self.folder({"secret": SECRET})
        names = {"outside": "../secret", "git": ".git/secret"}
        text = "".join(
            GROUP.format(name=name, line=f'node_group_name = file("{path}")') for name, path in names.items()
        )
        write(outer / "repo", {"main.tf": text, ".git/secret": SECRET})
        done = gpulint("check", cwd=outer / "repo")
        self.assertIn("node group outside", done.stdout)
        self.assertNotIn(SECRET, done.stdout + done.stderr)

    @needs_programs("git")
    def test_the_gate_sees_a_change_of_variables_alone(self):
        taints = (
            'dynamic "taint" {\n for_each = var.taints\n content {\n key = taint.value\n effect = "NO_SCHEDULE"\n}\n}'
        )
        module = 'variable "taints" {}\n' + GROUP.format(name="gpu", line=taints)
        folder = self.branch({"main.tf": module, "prod.tfvars": 'taints = ["gpu"]\n'})
        commit(folder, {"prod.tfvars": "taints = []\n"})
        self.assertEqual([each["rule"] for each in check(folder, "--since", "main")["findings"]], [UNTAINTED])
