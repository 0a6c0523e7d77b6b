"""fixtures/reference gives no finding, and each way of breaking it gives the rule that it should."""

from reference_breaks import BREAKS, GUARD
from reference_fleet import REFERENCE, edited_reference
from support import ROOT, Case, check, gpulint, model


class Reference(Case):
    def test_has_no_finding_at_all(self):
        output = check(REFERENCE, "--require-complete")
        for key in ("findings", "suppressed", "problems", "skipped"):
            self.assertEqual(output[key], [], key)
        self.assertEqual(output["status"], 0)

    def test_every_promise_is_proved(self):
        done = gpulint("prove", cwd=REFERENCE)
        self.assertEqual((done.returncode, done.stdout.count("3 of 3 promises held")), (0, 2), done.stdout)

    def test_its_admission_is_what_guard_writes(self):
        done = gpulint("guard", cwd=REFERENCE)
        self.assertEqual((done.returncode, done.stdout), (0, (REFERENCE / GUARD).read_text()))
        self.assertNotIn("would refuse", done.stderr)

    def test_every_tenant_lands_on_gpus_under_both_schedulers(self):
        placed = {
            cluster["scheduler"]: {each["tenant"] for each in cluster["workloads"] if each["pools"]}
            for cluster in model(REFERENCE)["clusters"]
        }
        tenants = {"foundation", "assistant", "research", "pipelines"}
        self.assertEqual(placed, {"kubernetes": tenants, "slurm": tenants})

    def test_there_is_a_break_for_every_rule(self):
        pages = [page for page in (ROOT / "rules").glob("*/*.md") if page.parent.name not in ("data", "policy")]
        self.assertEqual(set(BREAKS), {page.stem for page in pages})

    def test_each_break_gives_its_rule(self):
        for rule, edits in BREAKS.items():
            with self.subTest(rule):
                output = check(edited_reference(self.folder(), edits))
                self.assertEqual(output["problems"], [])
                self.assertIn(rule, {each["rule"] for each in output["findings"] if each["confidence"] != "possible"})
                self.assertEqual(output["status"], 1)
