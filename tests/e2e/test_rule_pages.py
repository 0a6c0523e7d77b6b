"""The rule pages are true: their examples behave as shown, and what is derived from them is current."""

import csv
import re

from git_repository import initialise
from support import ROOT, Case, check, findings, gpulint, needs_programs, write

HEAD_ITEMS = [
    "Severity",
    "Schedulers",
    "Also reads",
    "In text",
    "Security severity",
    "Controls",
    "Audit",
    "Not in an audit",
    "Expects",
    "Needs",
]
OPTIONAL_ITEMS = {"Also reads", "In text", "Security severity", "Controls", "Not in an audit"}
AUDIT_PART = r"^(controls|(mechanism|tier|quota|slo)(, for the whole cluster)?)$"
SECTIONS = ["Why it matters", "How to fix", "Fails", "Passes"]
BASE = "base/"


class Page:
    def __init__(self, path):
        self.rule = path.stem
        head, *rest = re.split(r"^## (.+)\n", path.read_text(), flags=re.MULTILINE)
        self.title, self.summary, items = head.strip().split("\n\n")
        self.items = dict(line.removeprefix("- ").split(": ", 1) for line in items.splitlines())
        self.sections = dict(zip(rest[::2], rest[1::2], strict=True))

    def files(self, section):
        fence = r"^```\w+ file=(\S+)\n(.*?)^```$"
        return dict(re.findall(fence, self.sections[section], flags=re.MULTILINE | re.DOTALL))

    def controls(self):
        groups = [group.split() for group in self.items.get("Controls", "").split(";") if group]
        return {(framework, control) for framework, *controls in groups for control in controls}

    def has_base_commit(self):
        return any(name.startswith(BASE) for name in self.files("Fails"))


PAGES = [Page(path) for path in sorted(ROOT.glob("rules/*/*.md"))]


def table_rows(markdown):
    return [line for line in markdown.splitlines() if line.startswith("|")]


class Examples(Case):
    def run_example(self, files):
        """Files under base/ are committed first, and the rest are checked as a change to them. live/ is a dump."""
        base = {name.removeprefix(BASE): text for name, text in files.items() if name.startswith(BASE)}
        folder = self.folder(base)
        if base:
            initialise(folder)
        write(folder, {name: text for name, text in files.items() if not name.startswith(BASE)})
        arguments = ["--since", "HEAD"] if base else []
        if (folder / "live").exists():
            arguments += ["--live", "live"]
        output = check(folder, *arguments)
        self.assertEqual(output["problems"], [])
        # The examples of `unread-change` must hold something unread.
        if not base:
            self.assertEqual(output["skipped"], [])
        return output

    def assert_examples_hold(self, pages):
        self.assertTrue(pages)
        for page in pages:
            with self.subTest(page.rule, example="Fails"):
                found = findings(self.run_example(page.files("Fails")), page.rule)
                self.assertIn(page.items["Severity"], [finding["severity"] for finding in found])
            with self.subTest(page.rule, example="Passes"):
                output = self.run_example(page.files("Fails") | page.files("Passes"))
                self.assertEqual(findings(output, page.rule), [])
                self.assertNotIn(page.rule, [each["rule"] for each in output["suppressed"]])

    def test_a_rule_fires_on_its_failing_example_and_not_on_the_mended_one(self):
        self.assert_examples_hold([page for page in PAGES if not page.has_base_commit()])

    @needs_programs("git")
    def test_examples_with_a_base_commit_hold_under_since(self):
        self.assert_examples_hold([page for page in PAGES if page.has_base_commit()])


class Pages(Case):
    def test_every_page_has_the_same_form(self):
        for page in PAGES:
            with self.subTest(page.rule):
                self.assertEqual(page.title, f"# {page.rule}")
                self.assertRegex(page.summary, r"\A.+\.\Z")
                expected = [item for item in HEAD_ITEMS if item in page.items or item not in OPTIONAL_ITEMS]
                self.assertEqual(list(page.items), expected)
                self.assertIn(page.items["Severity"], ["error", "warning", "note"])
                self.assertIn(page.items["Schedulers"], ["kubernetes", "slurm", "kubernetes, slurm"])
                self.assertRegex(page.items["Audit"], AUDIT_PART)
                self.assertEqual(page.items.get("Also reads", "shell scripts"), "shell scripts")
                self.assertEqual(list(page.sections), SECTIONS)
                self.assertTrue(page.files("Fails") and page.files("Passes"))
                if "Security severity" in page.items:
                    # GitHub's bands leave it unclear whether exactly 9.0 is high or critical.
                    self.assertRegex(page.items["Security severity"], r"\A(?!9\.0)\d\.\d\Z")

    def test_the_pages_cite_exactly_the_controls_in_the_table(self):
        lines = (ROOT / "rules/data/controls.tsv").read_text().splitlines()
        rows = csv.DictReader((line for line in lines if not line.startswith("#")), delimiter="\t")
        cited = {control for page in PAGES for control in page.controls()}
        self.assertEqual(cited, {(row["framework"], row["id"]) for row in rows})

    def test_explain_prints_each_page(self):
        for page in PAGES:
            with self.subTest(page.rule):
                self.assertIn(page.summary, gpulint("explain", page.rule).stdout)

    def test_the_docs_hold_the_table_that_gpulint_prints(self):
        printed = table_rows(gpulint("rules", "--format", "markdown").stdout)
        listed = (ROOT / "docs/rules.md").read_text().partition("\n## All rules\n")[2]
        self.assertEqual(table_rows(listed), printed)
        links = re.findall(r"\]\(\.\./(rules/.+?\.md)\)", "\n".join(printed))
        self.assertCountEqual([ROOT / link for link in links], ROOT.glob("rules/*/*.md"))
