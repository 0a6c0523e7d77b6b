"""Baselines: what they accept, and that writing one destroys nothing."""

import json

from small_cluster import node, on_one_gpu, pod, slurm
from support import POLICY, ROOT, Case, check, findings, gpulint, objects, snapshot, write

MPS = "mps-across-tenants"
CONTEXT = "missing-security-context"


class Baselines(Case):
    def accepted(self, files):
        folder = self.folder(files)
        self.assertEqual(check(folder)["status"], 1)
        self.assertEqual(check(folder, "--write-baseline", "base.json")["status"], 0)
        return folder

    def assert_nothing_new(self, folder):
        output = check(folder, "--baseline", "base.json")
        self.assertEqual((output["status"], output["findings"]), (0, []))
        self.assertTrue(output["suppressed"])

    def test_it_holds_when_lines_and_files_move(self):
        folder = self.accepted(on_one_gpu("acme", "globex"))
        (folder / "pods.yaml").unlink()
        write(folder, {"z/acme.yaml": "# moved\n\n" + pod("acme"), "a/globex.yaml": pod("globex")})
        self.assert_nothing_new(folder)

    def test_it_holds_when_slurm_files_move(self):
        folder = self.accepted(slurm("gpu Nodes=ALL AllowAccounts=physics,biology"))
        config = folder / "slurm/slurm.conf"
        config.write_text("# moved\n\n" + config.read_text())
        (folder / "slurm").rename(folder / "hpc")
        self.assert_nothing_new(folder)

    def test_only_the_newcomer_is_new(self):
        folder = self.accepted(on_one_gpu("globex", "initech"))
        write(folder, {"acme.yaml": pod("acme")})
        output = check(folder, "--baseline", "base.json")
        self.assertEqual((output["status"], objects(output, MPS)), (1, ["Pod/acme/app"]))
        self.assertEqual({each["location"]["file"] for each in output["findings"]}, {"acme.yaml"})

    def test_a_risen_severity_is_new_and_a_lowered_one_is_not(self):
        folder = self.accepted(on_one_gpu("acme", "globex"))
        write(folder, {POLICY: f"rules: {{{CONTEXT}: error, {MPS}: warning}}\n"})
        output = check(folder, "--baseline", "base.json")
        self.assertEqual({each["rule"] for each in output["findings"]}, {CONTEXT})

    def test_rewriting_it_keeps_what_it_accepted_and_drops_what_is_mended(self):
        folder = self.accepted(on_one_gpu("acme", "globex"))
        before = (folder / "base.json").read_bytes()
        check(folder, "--baseline", "base.json", "--write-baseline", "base.json")
        self.assertEqual((folder / "base.json").read_bytes(), before)
        write(folder, {"nodes.yaml": node("n1", "whole")})
        check(folder, "--baseline", "base.json", "--write-baseline", "base.json")
        write(folder, {"nodes.yaml": node("n1", "mps")})
        self.assertEqual(len(findings(check(folder, "--baseline", "base.json"), MPS)), 2)

    def test_an_empty_baseline_opens(self):
        folder = self.folder({"notes.txt": "nothing\n"})
        self.assertEqual(check(folder, "--write-baseline", "base.json")["status"], 0)
        self.assertEqual(check(folder, "--baseline", "base.json")["status"], 0)

    def test_it_opens_after_another_tool_has_reformatted_it(self):
        folder = self.accepted(on_one_gpu("acme", "globex"))
        stored = json.loads((folder / "base.json").read_text())
        for style in ({"sort_keys": True, "indent": 4}, {"separators": (",", ":")}):
            with self.subTest(style):
                write(folder, {"base.json": json.dumps(stored, **style).replace("\n", "\r\n")})
                self.assert_nothing_new(folder)

    def test_a_bad_baseline_is_a_problem_that_hides_and_destroys_nothing(self):
        folder = self.accepted(on_one_gpu("acme", "globex"))
        good = (folder / "base.json").read_text()
        newer = json.dumps({**json.loads(good), "version": 2})
        for text in ("", "[]", "{}", "<<<<<<< HEAD\n" + good, good[: len(good) // 2], newer):
            with self.subTest(text[:20]):
                write(folder, {"base.json": text})
                output = check(folder, "--baseline", "base.json")
                self.assertEqual((output["status"], len(findings(output, MPS))), (2, 2))
                self.assertEqual({each["file"] for each in output["problems"]}, {"base.json"})
                done = gpulint("check", "--baseline", "base.json", "--write-baseline", "base.json", cwd=folder)
                self.assertEqual((done.returncode, (folder / "base.json").read_text()), (2, text))

    def test_a_missing_baseline_names_the_fix(self):
        output = check(self.folder(on_one_gpu("acme")), "--baseline", "base.json")
        self.assertEqual(output["status"], 2)
        self.assertIn("--write-baseline", output["problems"][0]["message"])

    def test_a_run_with_a_problem_leaves_the_baseline(self):
        folder = self.accepted(on_one_gpu("acme", "globex"))
        before = snapshot(folder)
        self.assertEqual(check(folder, "--write-baseline", "base.json", "gone.yaml")["status"], 2)
        self.assertEqual(snapshot(folder), before)

    def test_a_bad_path_destroys_nothing(self):
        folder = self.folder({**on_one_gpu("acme", "globex"), POLICY: "version: 1\n", "sub/keep.txt": "keep\n"})
        before = snapshot(folder)
        for path in ("pods.yaml", POLICY, "sub", "no/folder/base.json", "sub/keep.txt/base.json"):
            with self.subTest(path):
                done = gpulint("check", "--write-baseline", path, cwd=folder)
                self.assertEqual(done.returncode, 2)
                self.assertIn(path, done.stderr)
                self.assertEqual(snapshot(folder), before)

    def test_a_report_does_not_replace_the_baseline(self):
        folder = self.accepted(on_one_gpu("acme", "globex"))
        for flag in ("--baseline", "--write-baseline"):
            with self.subTest(flag):
                before = snapshot(folder)
                done = gpulint("check", flag, "base.json", "--format", "json=base.json", cwd=folder)
                self.assertEqual((done.returncode, snapshot(folder) == before), (2, True))

    def test_a_stored_version_1_file_still_matches(self):
        folder = ROOT / "fixtures/baseline-v1"
        output = check(folder, "--baseline", "baseline.json")
        stored = json.loads((folder / "baseline.json").read_text())["items"]
        self.assertEqual(output["status"], 0)
        self.assertCountEqual(
            [each["fingerprint"] for each in output["suppressed"]], [each["fingerprint"] for each in stored]
        )
