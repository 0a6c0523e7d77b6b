"""`gpulint report`: what it concludes, and that it never claims more than the files show."""

import hashlib
import itertools
import json
import re
import subprocess

from audit_json import control, controls, rule, walls
from audited_estate import QUOTA, estate, pod, policy
from git_repository import git, initialise
from json_schemas import validator
from support import ROOT, Case, gpulint, needs_programs

DATE = "2026-06-01"
DEMO = ROOT / "fixtures" / "demo"
NO_GLOBEX = {
    "globex.yaml": "apiVersion: v1\nkind: Namespace\nmetadata: {name: globex}\n",
    "quotas.yaml": QUOTA.format("acme"),
}


def wall_names(audit):
    return {pair: wall["wall"] for pair, wall in walls(audit).items()}


class AuditCase(Case):
    def report(self, folder, form, *arguments):
        done = gpulint("report", "--format", form, "--date", DATE, *arguments, cwd=folder)
        self.assertTrue(done.stdout, done.stderr)
        return done.stdout

    def audit(self, files, *arguments):
        return json.loads(self.report(self.folder(files), "json", *arguments))


class Verdicts(AuditCase):
    def test_a_sound_estate_passes_with_evidence(self):
        audit = self.audit(estate())
        self.assertEqual((audit["verdict"]["conclusion"], audit["verdict"]["open_questions"]), ("pass", []))
        self.assertEqual(
            (control(audit, "privileged")["status"], control(audit, "privileged")["examined"]), ("pass", 2)
        )
        evidence = rule(audit, "mps-across-tenants")["passed"][0]
        self.assertEqual((evidence["object"], evidence["file"]), ("Pod/acme/app", "acme.yaml"))
        self.assertEqual(evidence["found"], pod("acme").splitlines()[evidence["line"] - 1].strip())

    def test_shared_gpus_fail_only_the_controls_that_they_touch(self):
        audit = self.audit(estate("mps"))
        self.assertEqual(audit["verdict"]["conclusion"], "fail")
        self.assertIn("acme and globex", audit["verdict"]["statements"][0])
        self.assertEqual([control(audit, name)["status"] for name in ("SC-4", "privileged")], ["fail", "pass"])

    def test_nothing_examined_never_passes(self):
        audit = self.audit({"a.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a, namespace: b}\n"})
        self.assertEqual(audit["verdict"]["conclusion"], "incomplete")
        statuses = {each["status"] for each in controls(audit)}
        self.assertLessEqual(statuses, {"not-assessed", "not-applicable"})

    def test_unknown_sharing_is_not_assessed(self):
        audit = self.audit({"acme.yaml": pod("acme"), "globex.yaml": pod("globex")})
        self.assertEqual(audit["verdict"]["conclusion"], "incomplete")
        self.assertEqual(control(audit, "SC-4")["status"], "not-assessed")
        self.assertTrue(control(audit, "SC-4")["missing"])

    def test_input_that_was_not_read_leaves_everything_open(self):
        for kind, files in {
            "problems": {"bad.yaml": "apiVersion: v1\nkind: Pod\nspec: {nvidia.com/gpu: [\n"},
            "skipped": {"more/kustomization.yaml": "resources: [https://example.com/base]\n"},
        }.items():
            with self.subTest(kind):
                audit = self.audit({**estate(globex_pool="b"), **files})
                self.assertEqual([each["file"] for each in audit["scope"][kind]], list(files))
                self.assertEqual(audit["verdict"]["conclusion"], "incomplete")
                self.assertEqual(control(audit, "privileged")["status"], "not-assessed")
                self.assertEqual(wall_names(audit), {("acme", "globex"): "unknown"})

    def test_switching_a_rule_off_earns_no_pass(self):
        audit = self.audit(estate("mps", rules={"mps-across-tenants": "off"}))
        self.assertEqual(audit["verdict"]["conclusion"], "fail")
        self.assertEqual(control(audit, "SC-4")["status"], "not-assessed")
        self.assertIn("the policy switches mps-across-tenants off", control(audit, "SC-4")["missing"])

    def test_the_pods_of_a_failing_tenant_are_no_evidence_of_a_pass(self):
        result = rule(self.audit({**estate(), "quotas.yaml": QUOTA.format("globex")}), "missing-gpu-quota")
        self.assertEqual([each["object"] for each in result["failures"]], ["Tenant/acme"])
        self.assertNotIn("Pod/acme/app", [each["object"] for each in result["passed"]])

    def test_a_note_is_a_remark(self):
        audit = self.audit(estate("mps", rules={"mps-across-tenants": "note"}))
        self.assertEqual(len(rule(audit, "mps-across-tenants")["remarks"]), 2)
        self.assertEqual(rule(audit, "mps-across-tenants")["failures"], [])

    def test_pod_controls_do_not_apply_to_slurm(self):
        conf = "ClusterName=c\nSlurmctldHost=h\nGresTypes=gpu\nNodeName=n1 Gres=gpu:4\nPartitionName=p Nodes=n1\n"
        self.assertEqual(control(self.audit({"slurm.conf": conf}), "privileged")["status"], "not-applicable")

    def test_choosing_a_framework_hides_no_failure(self):
        audit = self.audit(estate("mps"), "--framework", "pod-security")
        self.assertEqual([each["id"] for each in audit["frameworks"]], ["pod-security"])
        self.assertEqual(audit["verdict"]["conclusion"], "fail")


class Tenancy(AuditCase):
    def test_walls(self):
        for expected, files in {
            "mps": estate("mps"),
            "time-slicing": estate("time-slicing"),
            "mig": estate("mig"),
            "node": estate(),
            "voluntary": estate(globex_pool="b"),
            "unknown": {**estate(), **NO_GLOBEX},
            "unmanaged": {**estate(), "acme.yaml": pod("acme", privileged=True)},
        }.items():
            with self.subTest(expected):
                self.assertEqual(wall_names(self.audit(files)), {("acme", "globex"): expected})

    def test_an_unknown_wall_leaves_the_verdict_open(self):
        verdict = self.audit({**estate(), **NO_GLOBEX})["verdict"]
        self.assertEqual(verdict["conclusion"], "incomplete")
        self.assertIn("(acme and globex), the files do not settle", verdict["open_questions"][0])

    def test_reach(self):
        reach = self.audit(estate("mig", globex_pool="b"))["clusters"][0]["reach"]
        rows = {row["tenants"][0]: [each.get("mechanism") for each in row["pools"]] for row in reach}
        self.assertEqual(rows, {"acme": ["mig", None], "globex": [None, "mig"]})

    def test_grouping_keeps_the_wall_of_every_pair(self):
        pools = {f"t{number:02}": "abc"[number % 3] for number in range(30)}
        files = {f"{name}.yaml": pod(name, pool) for name, pool in pools.items()}
        audit = self.audit({**files, ".gpulint.yaml": policy("mps", "abc")})
        pairs = itertools.combinations(pools, 2)
        self.assertEqual(wall_names(audit), {(a, b): "mps" if pools[a] == pools[b] else "voluntary" for a, b in pairs})
        self.assertEqual(len(audit["clusters"][0]["groups"]), 3)
        self.assertEqual(sum(wall["pairs"] for wall in audit["clusters"][0]["walls"]), 30 * 29 // 2)

    def test_pools_that_nobody_shares_are_drawn_as_one(self):
        pools = {f"t{number:02}": "a" if number < 3 else f"own{number}" for number in range(20)}
        files = {f"{name}.yaml": pod(name, pool) for name, pool in pools.items()}
        folder = self.folder({**files, ".gpulint.yaml": policy("mig", sorted(set(pools.values())))})
        markdown = self.report(folder, "markdown")
        self.assertIn("Unshared pools (17, ", markdown)
        self.assertIn("| **t00 +2** | MIG | \u2013 |\n| **t03 +16** | \u2013 | MIG |\n", markdown)

    def test_promises(self):
        tenants = {"acme": {"namespaces": ["acme"], "class": "serving"}}
        for mechanism, status in {"mps": "fail", "mig": "pass"}.items():
            with self.subTest(mechanism):
                acme = self.audit(estate(mechanism, "b", tenants=tenants))["clusters"][0]["tenants"][0]
                promise = [acme["mechanism"][key] for key in ("declared", "found", "status")]
                self.assertEqual(promise, ["whole, mig", mechanism, status])
                self.assertEqual((acme["slo"]["declared"], acme["slo"]["status"]), ("hard", status))


class Exceptions(AuditCase):
    def files(self, **more):
        grant = {"rule": "mps-across-tenants", "object": "Pod/*/app", "reason": "trial", "approver": "security"}
        return estate("mps", exceptions=[{**grant, **more}])

    def summary(self, audit):
        return control(audit, "SC-4")["status"], [(each["state"], each["findings"]) for each in audit["exceptions"]]

    def test_in_use(self):
        audit = self.audit(self.files(expires="2027-01-01"))
        self.assertEqual(self.summary(audit), ("excepted", [("in-use", 2)]))
        self.assertEqual((audit["verdict"]["conclusion"], audit["exceptions"][0]["approver"]), ("excepted", "security"))

    def test_expired_unused_and_ignored(self):
        self.assertEqual(self.summary(self.audit(self.files(expires="2026-01-01"))), ("fail", [("expired", 0)]))
        self.assertEqual(self.summary(self.audit(self.files(object="Pod/x/y"))), ("fail", [("unused", 0)]))
        self.assertEqual(self.summary(self.audit(self.files(), "--no-exceptions")), ("fail", [("ignored", 0)]))

    def test_inline_ignores_are_listed(self):
        ignoring = pod("acme").replace('gpu": 1,', 'gpu": 1,  # gpulint: ignore[mps-across-tenants] trial')
        for mechanism, state in {"mps": "in-use", "whole": "unused"}.items():
            with self.subTest(state):
                listed = self.audit({**estate(mechanism), "acme.yaml": "---\n" + ignoring})["exceptions"]
                rows = [(each["source"], each["rule"], each["reason"], each["state"]) for each in listed]
                self.assertEqual(rows, [("inline", "mps-across-tenants", "trial", state)])


class Documents(AuditCase):
    def test_json_follows_its_schema(self):
        exceptions = [{"rule": "mps-across-tenants", "tenant": "acme", "reason": "trial"}]
        for folder in (DEMO, self.folder(estate("mps", exceptions=exceptions)), self.folder({"a.yaml": pod("a")})):
            validator("audit").validate(json.loads(self.report(folder, "json")))

    def test_the_same_input_gives_the_same_bytes_anywhere(self):
        one, other = self.folder(estate("mps")), self.folder(estate("mps"))
        for form in ("html", "markdown", "json"):
            with self.subTest(form):
                self.assertEqual(
                    self.report(one, form, "--threads", "1", "acme.yaml", "globex.yaml"),
                    self.report(other, form, "--threads", "4", "globex.yaml", "acme.yaml"),
                )

    @needs_programs("git", "sha256sum")
    def test_scope_names_the_commit_and_the_bytes_on_disk(self):
        folder = self.folder({**estate(), "acme.yaml": pod("acme").replace("\n", "\r\n")})
        initialise(folder)
        scope = json.loads(self.report(folder, "json"))["scope"]
        self.assertEqual(scope["commit"], git(folder, "rev-parse", "HEAD").strip())
        sums = subprocess.check_output(["sha256sum", *sorted(estate())], cwd=folder)
        self.assertEqual("".join(f"{each['sha256']}  {each['file']}\n" for each in scope["files"]), sums.decode())
        self.assertEqual(scope["sha256"], hashlib.sha256(sums).hexdigest())

    def test_html_links_lead_somewhere_inside_it(self):
        html = self.report(DEMO, "html")
        links = set(re.findall(r'(?:href|src)="([^"]*)"', html))
        self.assertIn("#controls", links)
        self.assertLessEqual(links, {"#" + name for name in re.findall(r' id="([^"]*)"', html)})
        self.assertNotRegex(html, r"<script|<link|url\(|@import")

    def test_names_stay_text_in_markdown(self):
        name = "<img src=x>|[a](b)`\n# c"
        markdown = self.report(self.folder(estate("mps", tenants={name: {"namespaces": ["acme"]}})), "markdown")
        self.assertIn(r"&lt;img src=x&gt;\|\[a\](b)", markdown)
        self.assertNotRegex(markdown, r"<img|(?m:^# c)")
        for table in re.findall(r"(?m)(?:^\|.*\n)+", markdown):
            self.assertEqual(len({len(re.findall(r"(?<!\\)\|", row)) for row in table.splitlines()}), 1, table)

    def test_bold_in_markdown_ends_before_its_blank(self):
        markdown = self.report(self.folder(estate("mps")), "markdown")
        self.assertIn("**Not met:** ", markdown)
        self.assertNotIn("**Not met: **", markdown)

    def test_long_lists_are_cut_short_with_a_count(self):
        files = {f"t{number}.yaml": pod(f"t{number}") for number in range(200)}
        folder = self.folder({**files, ".gpulint.yaml": policy("mps")})
        html = self.report(folder, "html")
        self.assertIn("200 objects, 200 examined: 200 failed; 5 shown", html)
        self.assertLess(len(html), 200_000)
        self.assertEqual(len(rule(json.loads(self.report(folder, "json")), "mps-across-tenants")["failures"]), 200)
