"""The command line: exit statuses, several formats in one run, wrong usage, and the commands that only print."""

import json
import re
import subprocess

from small_cluster import on_one_gpu, pod, slurm
from support import POLICY, ROOT, Case, check, findings, gpulint, needs_programs, write

COMMANDS = (
    "check",
    "model",
    "why",
    "prove",
    "guard",
    "fix",
    "report",
    "init",
    "alerts",
    "rules",
    "explain",
    "completion",
    "man",
)
FORMATS = ("text", "json", "sarif", "github", "gitlab", "junit", "markdown")


def flags_of(command):
    text = gpulint(command, "--help").stdout
    return set(re.findall(r"^ {2,10}(?:-\w, *)?--([a-z-]+)", text, re.MULTILINE)) - {"help"}


class ExitStatus(Case):
    def test_fail_on_sets_the_status_and_not_what_is_reported(self):
        folder = self.folder({"pod.yaml": pod("acme")})
        reported = check(folder)["findings"]
        self.assertEqual({each["severity"] for each in reported}, {"warning"})
        for level, status in (("error", 0), ("warning", 1), ("note", 1), ("never", 0)):
            output = check(folder, "--fail-on", level)
            self.assertEqual((output["status"], output["findings"]), (status, reported), level)

    def test_the_flag_beats_the_policy(self):
        folder = self.folder({"pod.yaml": pod("acme"), POLICY: "fail-on: never\n"})
        self.assertEqual((check(folder)["status"], check(folder, "--fail-on", "warning")["status"]), (0, 1))

    def test_a_problem_always_fails_and_the_rest_is_checked(self):
        output = check(self.folder({"pod.yaml": pod("acme")}), "--fail-on", "never", "pod.yaml", "gone.yaml")
        self.assertEqual((output["status"], [each["file"] for each in output["problems"]]), (2, ["gone.yaml"]))
        self.assertTrue(output["findings"])

    def test_require_complete_refuses_what_is_only_possible(self):
        for gate, status in (("", 2), (" AllowAccounts=a,b", 0)):
            folder = self.folder(slurm("gpu Nodes=ALL" + gate))
            self.assertEqual(check(folder, "--fail-on", "never", "--require-complete")["status"], status)

    def test_a_missing_policy_is_a_problem(self):
        output = check(self.folder(), "--policy", "gone.yaml")
        self.assertEqual((output["status"], output["problems"][0]["file"]), (2, "gone.yaml"))


class Inputs(Case):
    def test_standard_input_with_a_namespace(self):
        [finding] = check(self.folder(), "--namespace", "acme=-", "-", stdin=pod(None))["findings"]
        self.assertEqual((finding["object"], finding["location"]["file"]), ("Pod/acme/app", "<stdin>"))

    def test_a_namespace_for_each_input(self):
        folder = self.folder({**on_one_gpu(), "a/pod.yaml": pod(None), "b/pod.yaml": pod(None)})
        output = check(folder, "--namespace", "acme=a", "--namespace", "globex")
        self.assertEqual([each["tenants"] for each in findings(output, "mps-across-tenants")], [["acme", "globex"]] * 2)

    def test_the_search_for_a_policy_ends_at_the_repository_root(self):
        folder = self.folder({POLICY: "fail-on: never\n", "repo/.git/HEAD": "", "repo/sub/pod.yaml": pod("acme")})
        self.assertEqual(check(folder / "repo/sub")["status"], 1)
        write(folder, {f"repo/{POLICY}": "fail-on: never\n"})
        self.assertEqual(check(folder / "repo/sub")["status"], 0)


class Outputs(Case):
    def test_one_run_writes_what_each_format_writes_alone(self):
        folder, out = self.folder(on_one_gpu("acme", "globex")), self.folder()
        done = gpulint("check", *(f"--format={name}={out / name}" for name in FORMATS), cwd=folder)
        self.assertEqual(done.returncode, 1)
        for name in FORMATS:
            self.assertEqual((out / name).read_text(), gpulint("check", "--format", name, cwd=folder).stdout, name)

    def test_reports_left_among_the_inputs_do_not_change_the_next_run(self):
        folder = self.folder(on_one_gpu("acme", "globex"))
        arguments = ["--format=sarif=sarif.json", "--format=gitlab=gitlab.json", "--format=markdown=out.md"]
        first = check(folder, *arguments)["findings"]
        self.assertTrue(first and (folder / "sarif.json").exists())
        self.assertEqual(check(folder, *arguments)["findings"], first)

    def test_an_input_is_not_overwritten(self):
        files = {**on_one_gpu("acme"), **slurm("gpu Nodes=ALL"), POLICY: "version: 1\n"}
        folder = self.folder(files)
        for name in ("pods.yaml", "slurm/slurm.conf", POLICY):
            for arguments in (["check", "--format", f"json={name}"], ["report", "-o", name], ["alerts", "-o", name]):
                with self.subTest(arguments):
                    self.assertEqual(gpulint(*arguments, cwd=folder).returncode, 2)
                    self.assertEqual((folder / name).read_text(), files[name])

    def test_an_input_that_starts_like_json_is_not_overwritten(self):
        files = {
            "namespace.yaml": "{apiVersion: v1, kind: Namespace, metadata: {name: acme}}\n",
            "values.json": '{"resources": {"limits": {"nvidia.com/gpu": 1}}}\n',
            "main.tf.json": '{"resource": {"google_container_node_pool": {"gpu": {"name": "gpu"}}}}\n',
        }
        folder = self.folder(files)
        for name, text in files.items():
            with self.subTest(name):
                self.assertEqual(gpulint("check", "--format", f"json={name}", cwd=folder).returncode, 2)
                self.assertEqual((folder / name).read_text(), text)

    def test_earlier_json_output_is_overwritten(self):
        commands = [["check", "--format", f"{name}=out.json"] for name in ("json", "sarif", "gitlab")]
        commands += [["check", "--write-baseline", "out.json"], ["report", "--format", "json", "-o", "out.json"]]
        for files in ({}, on_one_gpu("acme", "globex")):
            folder = self.folder(files)
            for arguments in [*commands, commands[0]]:
                with self.subTest(arguments, files=len(files)):
                    self.assertEqual(gpulint(*arguments, cwd=folder).stderr, "")

    def test_standard_input_can_be_read_while_standard_output_is_written(self):
        done = gpulint("report", "-", "--format", "json", "-o", "-", cwd=self.folder(), stdin=pod("acme"))
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        self.assertIn("verdict", json.loads(done.stdout))

    def test_a_bad_path_is_named_and_the_other_reports_are_written(self):
        folder = self.folder(on_one_gpu("acme"))
        done = gpulint("check", "--format=sarif=no/folder.sarif", "--format=json=out.json", cwd=folder)
        self.assertEqual(done.returncode, 2)
        self.assertIn("no/folder.sarif", done.stderr)
        self.assertTrue(json.loads((folder / "out.json").read_text())["findings"])


class WrongUsage(Case):
    def test_it_exits_with_2_names_the_mistake_and_writes_nothing(self):
        for arguments, named in (
            ([], "check"),
            (["chekc"], "chekc"),
            (["check", "--fromat", "json"], "--fromat"),
            (["check", "--format", "xml"], "junit"),
            (["check", "--format", "json="], "file"),
            (["check", "--format", "json", "--format", "sarif"], "standard output"),
            (["check", "--format", "json=out", "--format", "sarif=out"], "out"),
            (["check", "--format", "json=out", "--format", "sarif=./out"], "out"),
            (["check", "--fail-on", "fatal"], "never"),
            (["check", "--date", "2027-13-01"], "YYYY-MM-DD"),
            (["check", "--threads", "many"], "--threads"),
            (["check", "--namespace", "acme=gone"], "gone"),
            (["check", "--since"], "--since"),
            (["model", "--format", "sarif"], "mermaid"),
            (["report", "--framework", "nosuch"], "nosuch"),
            (["why"], "required"),
            (["explain"], "RULE"),
            (["explain", "mps-across-tenant"], "mps-across-tenants"),
            (["completion", "csh"], "bash"),
        ):
            with self.subTest(arguments):
                folder = self.folder({"pod.yaml": pod("acme")})
                done = gpulint(*arguments, cwd=folder)
                self.assertEqual((done.returncode, done.stdout), (2, ""))
                self.assertIn(named, done.stderr)
                self.assertEqual([each.name for each in folder.iterdir()], ["pod.yaml"])


class Init(Case):
    def test_it_never_overwrites(self):
        for text in ("fail-on: error\n", "", "not: [a policy"):
            folder = self.folder({**on_one_gpu("acme"), POLICY: text})
            done = gpulint("init", cwd=folder)
            self.assertEqual((done.returncode, (folder / POLICY).read_text()), (2, text))
            self.assertIn(POLICY, done.stderr)

    def test_it_does_not_write_through_a_dangling_link(self):
        folder = self.folder()
        (folder / POLICY).symlink_to("elsewhere.yaml")
        self.assertEqual(gpulint("init", cwd=folder).returncode, 2)
        self.assertEqual(((folder / POLICY).is_symlink(), (folder / "elsewhere.yaml").exists()), (True, False))


class Manuals(Case):
    def test_the_version_is_the_one_in_the_json(self):
        done = gpulint("--version")
        self.assertEqual(done.returncode, 0)
        self.assertEqual(done.stdout.split()[:2], ["gpulint", check(self.folder())["tool_version"]])

    def test_every_rule_is_listed_and_explained_away_from_the_checkout(self):
        folder = self.folder()
        listed = gpulint("rules", cwd=folder).stdout.split()
        rules = [path.stem for path in ROOT.glob("rules/*/*.cpp")]
        self.assertIn("mps-across-tenants", rules)
        for rule in rules:
            self.assertIn(rule, listed)
            self.assertIn(rule, gpulint("explain", rule, cwd=folder).stdout)

    def test_the_man_page_and_the_completions_know_every_command_and_flag(self):
        words = set(COMMANDS).union(*map(flags_of, COMMANDS))
        self.assertIn("write-baseline", words)
        for arguments in (["man"], ["completion", "bash"], ["completion", "zsh"], ["completion", "fish"]):
            text = gpulint(*arguments).stdout.replace("\\-", "-")
            self.assertEqual([word for word in words if word not in text], [], arguments)

    @needs_programs("groff")
    def test_the_man_page_is_sound(self):
        command = ["groff", "-man", "-ww", "-z"]
        done = subprocess.run(command, input=gpulint("man").stdout, capture_output=True, text=True, check=True)
        self.assertEqual(done.stderr, "")

    @needs_programs("bash")
    def test_bash_completes_commands_flags_and_values(self):
        script = gpulint("completion", "bash").stdout
        function = re.search(r"complete .*-F (\w+)", script)[1]
        for words, expected in (
            ("ch", "check"),
            ("check --write", "--write-baseline"),
            ("check --format sa", "sarif"),
            ("model --format me", "mermaid"),
            ("explain mps-a", "mps-across-tenants"),
        ):
            typed = f"COMP_WORDS=(gpulint {words}); COMP_CWORD={len(words.split())}; {function}"
            command = ["bash", "-c", f'{script}\n{typed}; echo "${{COMPREPLY[@]}}"']
            done = subprocess.run(command, cwd=self.folder(), capture_output=True, text=True, check=True)
            self.assertEqual(done.stdout.strip(), expected)
