"""`report --since`: what opened, closed and changed between a commit and the work tree."""

import json

from git_repository import Repository
from json_schemas import validator
from manifests import PIN
from small_cluster import namespace, yaml_pod
from support import POLICY, gpulint, needs_programs, write

RULE = "privileged-gpu-workload"
PINS = """admission: [PodNodeSelector]
tenants: {acme: {namespaces: [acme]}, globex: {namespaces: [globex]}}
pools: {east: {labels: {pool: east}}, west: {labels: {pool: west}}}
"""


def pod(privileged="true", comment=""):
    context = f"privileged: {privileged}"
    return yaml_pod(context).replace(context + "}", context + "}" + comment)


def exception(expires):
    return f"exceptions: [{{rule: {RULE}, tenant: acme, reason: burn-in, approver: security, expires: {expires}}}]\n"


def causes(entries):
    return [each["cause"] for each in entries if each["rule"] == RULE]


@needs_programs("git")
class Period(Repository):
    def report(self, before, now, *arguments):
        folder = self.branch(before)
        write(folder, now)
        return gpulint("report", "--since", "main", "--date", "2990-01-01", *arguments, cwd=folder)

    def changes(self, before, now):
        report = json.loads(self.report(before, now, "--format", "json").stdout)
        validator("audit").validate(report)
        return report["changes"]

    def test_a_file_that_only_moves_its_lines_changes_nothing(self):
        changes = self.changes({"p.yaml": pod()}, {"p.yaml": "# A comment.\n" + pod()})
        self.assertEqual([changes[key] for key in ("opened", "closed", "walls", "exceptions")], [[]] * 4)

    def test_findings_open_and_close(self):
        self.assertEqual(causes(self.changes({"p.yaml": pod("false")}, {"p.yaml": pod()})["opened"]), ["introduced"])
        self.assertEqual(causes(self.changes({"p.yaml": pod()}, {"p.yaml": pod("false")})["closed"]), ["mended"])

    def test_what_is_only_hidden_is_not_called_mended(self):
        for now, cause in (
            ({POLICY: f"rules: {{{RULE}: off}}\n"}, "policy-changed"),
            ({POLICY: "exclude: [p.yaml]\n"}, "policy-changed"),
            ({"p.yaml": pod() + "{{ broken\n"}, "unread"),
        ):
            with self.subTest(now):
                self.assertEqual(causes(self.changes({"p.yaml": pod()}, now)["closed"]), [cause])

    def test_an_exception_is_granted_and_closes_nothing(self):
        for now in ({POLICY: exception("2999-01-01")}, {"p.yaml": pod(comment=f"  # gpulint: ignore[{RULE}] burn-in")}):
            with self.subTest(now):
                changes = self.changes({"p.yaml": pod()}, now)
                self.assertEqual(
                    [(each["change"], each["reason"]) for each in changes["exceptions"]], [("granted", "burn-in")]
                )
                self.assertEqual(changes["closed"], [])

    def test_an_exception_is_renewed_runs_out_or_is_withdrawn(self):
        for policy, change, opened in (
            (exception("2999-01-01"), "changed", []),
            (exception("2980-01-01"), "expired", ["exception-ended"]),
            ("version: 1\n", "withdrawn", ["exception-ended"]),
        ):
            with self.subTest(change):
                changes = self.changes({"p.yaml": pod(), POLICY: exception("2980-01-01")}, {POLICY: policy})
                self.assertEqual([each["change"] for each in changes["exceptions"]], [change])
                self.assertEqual(causes(changes["opened"]), opened)

    def test_a_wall_that_falls_is_listed_in_every_format(self):
        before = {
            POLICY: PINS,
            "a.yaml": namespace("acme", annotations={PIN: "pool=east"}),
            "g.yaml": namespace("globex", annotations={PIN: "pool=west"}),
        }
        now = {"g.yaml": namespace("globex")}
        (wall,) = self.changes(before, now)["walls"]
        self.assertEqual((wall["tenants"], wall["before"], wall["change"]), (["acme", "globex"], "enforced", "weaker"))
        for name in ("html", "markdown"):
            section = self.report(before, now, "--format", name).stdout.rpartition("Changes in the period")[2]
            self.assertRegex(section, r"(?s)acme and globex.*weaker")

    def test_a_ref_that_is_not_there_is_a_problem(self):
        done = gpulint("report", "--since", "absent", "--format", "json", cwd=self.branch({"p.yaml": pod()}))
        self.assertEqual(done.returncode, 2)
        self.assertIn("--since absent", done.stderr)
        self.assertNotIn("changes", json.loads(done.stdout))
