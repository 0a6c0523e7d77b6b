"""No change gets round `--since`, and an empty one passes in any checkout."""

import json

from git_repository import Repository, commit, git
from small_cluster import on_one_gpu, pod, yaml_pod
from support import POLICY, check, findings, gpulint, needs_programs, write

PRIVILEGED = "privileged-gpu-workload"
CONTEXT = "missing-security-context"
UNREAD = "unread-change"
POD = yaml_pod()
NEARLY_HARDENED = (
    "allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, runAsNonRoot: true, capabilities: {drop: [ALL]}"
)
BICEP = 'instance_types = ["g5.xlarge"]\n'
CHART = {
    "chart/Chart.yaml": "name: chat\n",
    "chart/values.yaml": "gpus: 1\n",
    "chart/templates/pod.yaml": "kind: Pod\ncontainers: {{ .Values.containers }}\n",
}


def files_of(output, rule):
    return sorted({finding["location"]["file"] for finding in findings(output, rule)})


class Gate(Repository):
    def gate(self, folder, *arguments):
        return check(folder, "--since", "main", *arguments)

    def assert_passes(self, folder):
        output = self.gate(folder)
        self.assertEqual((output["status"], output["findings"]), (0, []))
        return output


@needs_programs("git")
class Hiding(Gate):
    def test_gitignore_hides_no_tracked_file(self):
        folder = self.branch({})
        commit(folder, {"a/pod.yaml": POD, "b/c/pod.yaml": POD, ".gitignore": "a/pod.yaml\n", "b/.gitignore": "*\n"})
        write(folder, {"b/untracked.yaml": POD})
        linked = self.folder() / "linked"
        git(folder, "worktree", "add", "--detach", linked)
        for place in (folder, linked):
            self.assertEqual(files_of(self.gate(place), PRIVILEGED), ["a/pod.yaml", "b/c/pod.yaml"])

    def test_nothing_is_run_from_the_config_of_the_repository(self):
        folder = self.branch({".gitignore": "*.yaml\n", ".gitattributes": "* filter=own diff=own\n"})
        commit(folder, {"pod.yaml": POD})
        mark = self.folder() / "ran"
        for key in ("core.fsmonitor", "filter.own.clean", "filter.own.smudge", "diff.own.textconv", "core.pager"):
            git(folder, "config", key, f"touch {mark}; false")
        self.assertEqual(files_of(self.gate(folder), PRIVILEGED), ["pod.yaml"])
        self.assertFalse(mark.exists())

    def test_what_is_hidden_is_read_if_deployed_and_otherwise_stops_the_gate(self):
        folder = self.branch({})
        idle = [".cache/pod.yaml", ".k8s/pod.yaml", ".pod.yaml"]
        commit(
            folder,
            dict.fromkeys([*idle, ".live/pod.yaml"], POD) | {"kustomization.yaml": "resources: [.live/pod.yaml]"},
        )
        output = self.gate(folder)
        self.assertEqual((files_of(output, UNREAD), files_of(output, PRIVILEGED)), (idle, [".live/pod.yaml"]))

    def test_a_link_is_a_manifest_whatever_its_target_is_called(self):
        folder = self.branch({})
        (folder / "pod.yaml").symlink_to("notes.md")
        commit(folder, {"notes.md": POD})
        self.assertEqual(files_of(self.gate(folder), PRIVILEGED), ["pod.yaml"])
        git(folder, "branch", "--force", "main")
        self.assert_passes(folder)

    def test_deploying_what_the_policy_excludes(self):
        folder = self.branch(
            {POLICY: "exclude: [examples/**]\n", **{f"examples/{name}/pod.yaml": POD for name in "abc"}}
        )
        application = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nspec: {source: {path: examples/a}}\n"
        (folder / "link.yaml").symlink_to("examples/b/pod.yaml")
        commit(folder, {"argo.yaml": application, "prod/kustomization.yaml": "resources: [../examples/c/pod.yaml]\n"})
        self.assertEqual(files_of(self.gate(folder), UNREAD), ["argo.yaml", "link.yaml", "prod/kustomization.yaml"])
        git(folder, "branch", "--force", "main")
        self.assertEqual(self.assert_passes(folder)["skipped"], [])


@needs_programs("git")
class Excusing(Gate):
    def test_switching_off_an_error_is_an_error(self):
        folder = self.branch({POLICY: "fail-on: error\n"})
        commit(folder, {"pod.yaml": POD, POLICY: f"fail-on: error\nrules: {{{PRIVILEGED}: off}}\n"})
        output = self.gate(folder)
        self.assertEqual(
            (output["status"], [each["severity"] for each in findings(output, "policy-weakened")]), (1, ["error"])
        )

    def test_an_exception_for_one_overlay_of_a_shared_line(self):
        base = {"base/pod.yaml": yaml_pod(""), "base/kustomization.yaml": "resources: [pod.yaml]\n"}
        folder = self.branch(base | {"a/kustomization.yaml": "namespace: a\nresources: [../base]\n"})
        exception = f"exceptions: [{{rule: {CONTEXT}, tenant: b, reason: later}}]\n"
        commit(folder, {"b/kustomization.yaml": "namespace: b\nresources: [../base]\n", POLICY: exception})
        self.assertEqual(files_of(self.gate(folder), "policy-weakened"), [POLICY])

    def test_a_change_cannot_add_itself_to_the_baseline(self):
        for has_baseline in (True, False):
            with self.subTest(has_baseline=has_baseline):
                folder = self.branch({"base.json": '{"version": 1, "items": []}'} if has_baseline else {})
                write(folder, {"pod.yaml": POD})
                check(folder, "--write-baseline", "base.json")
                commit(folder, {})
                self.assertEqual(files_of(self.gate(folder, "--baseline", "base.json"), PRIVILEGED), ["pod.yaml"])

    def test_a_new_inline_ignore_is_shown_to_the_reviewer_once(self):
        folder = self.branch({})
        commit(folder, {"pod.yaml": POD.replace("true}", f"true}}  # gpulint: ignore[{PRIVILEGED}] burn in test")})
        self.assertIn("burn in test", gpulint("check", "--since", "main", "--format", "markdown", cwd=folder).stdout)
        git(folder, "branch", "--force", "main")
        self.assert_passes(folder)


@needs_programs("git")
class Worsening(Gate):
    def both_gates(self, before, after):
        """The new findings under --since, which must also be those under a baseline."""
        folder = self.branch(before)
        check(folder, "--write-baseline", "base.json")
        write(folder, after)
        new = self.gate(folder)
        self.assertEqual(check(folder, "--baseline", "base.json")["findings"], new["findings"])
        return new

    def test_a_finding_that_got_worse_is_new_and_one_that_got_better_is_not(self):
        for rule, milder, worse in (
            (CONTEXT, NEARLY_HARDENED, "runAsUser: 0"),
            (CONTEXT, "", "runAsUser: 0"),
            (PRIVILEGED, "capabilities: {add: [SYS_ADMIN]}", "privileged: true"),
        ):
            with self.subTest(milder=milder, worse=worse):
                one, other = {"pod.yaml": yaml_pod(milder)}, {"pod.yaml": yaml_pod(worse)}
                self.assertEqual(files_of(self.both_gates(one, other), rule), ["pod.yaml"])
                self.assertEqual(files_of(self.both_gates(other, one), rule), [])

    def test_a_newcomer_beside_a_privileged_pod_is_blamed_alone(self):
        output = self.both_gates(on_one_gpu("globex") | {"pod.yaml": POD}, {"initech.yaml": pod("initech")})
        self.assertEqual({each["location"]["file"] for each in output["findings"]}, {"initech.yaml"})

    def test_a_copy_is_blamed_and_not_its_original(self):
        output = self.both_gates({"prod/pod.yaml": POD}, {"dev/pod.yaml": POD, "test/pod.yaml": POD})
        self.assertEqual(files_of(output, PRIVILEGED), ["dev/pod.yaml", "test/pod.yaml"])

    def test_a_baseline_that_does_not_say_how_bad_a_finding_was_still_accepts_it(self):
        folder = self.folder({"pod.yaml": POD})
        check(folder, "--write-baseline", "base.json")
        items = json.loads((folder / "base.json").read_text())["items"]
        bare = [{key: item[key] for key in ("fingerprint", "severity")} for item in items]
        write(folder, {"base.json": json.dumps({"version": 1, "items": bare})})
        output = check(folder, "--baseline", "base.json")
        self.assertEqual((output["findings"], len(output["suppressed"])), ([], 2))


@needs_programs("git")
class UnreadChanges(Gate):
    def test_each_edit_to_what_cannot_be_read_stops_the_gate(self):
        unread = {"pool.bicep": BICEP, "pod.yaml.j2": POD, "chart/charts/packed-1.0.0.tgz": "old"}
        folder = self.branch(CHART | unread | {"dns.bicep": "zone = 1\n"})
        self.assert_passes(folder)
        edited = {name: text + "more\n" for name, text in unread.items()} | {"chart/templates/_helpers.tpl": "new\n"}
        commit(folder, edited | {"dns.bicep": "zone = 2\n"})
        output = self.gate(folder)
        self.assertEqual((output["status"], files_of(output, UNREAD)), (1, sorted(edited)))

    def test_what_git_ignores_and_does_not_track_is_no_change(self):
        folder = self.branch(CHART | {".gitignore": "charts/\n"})
        write(folder, {"chart/charts/packed-1.0.0.tgz": "x", "chart/charts/sub/templates/pod.yaml": "{{ . }}\n"})
        self.assertEqual(len(self.assert_passes(folder)["skipped"]), 1)

    def test_line_ends_that_git_converts_are_no_change(self):
        files = CHART | {"pool.bicep": BICEP, ".gitattributes": "* text eol=crlf\n"}
        folder = self.branch({name: text.replace("\n", "\r\n") for name, text in files.items()})
        self.assertEqual(len(self.assert_passes(folder)["skipped"]), 2)


@needs_programs("git")
class Checkouts(Gate):
    def with_submodule(self):
        folder = self.branch(
            {"shared/pod.yaml": POD, "apps/kustomization.yaml": "namespace: b\nresources: [pod.yaml]\n"}
        )
        (folder / "apps/pod.yaml").symlink_to("../shared/pod.yaml")
        git(folder, "submodule", "add", self.branch({"pod.yaml": yaml_pod(name="vendored")}), "vendor")
        commit(folder, {})
        return folder

    def test_a_new_submodule_is_judged_and_an_empty_change_passes_beside_it(self):
        folder = self.with_submodule()
        self.assertIn("vendor/pod.yaml", files_of(self.gate(folder), PRIVILEGED))
        git(folder, "branch", "--force", "main")
        self.assertTrue(self.assert_passes(folder)["suppressed"])

    def test_an_absent_submodule_is_listed_and_a_new_pin_stops_the_gate(self):
        folder = self.with_submodule()
        git(folder, "branch", "--force", "main")
        git(folder, "submodule", "deinit", "--force", "vendor")
        self.assertEqual([each["file"] for each in self.assert_passes(folder)["skipped"]], ["vendor"])
        git(folder, "update-index", "--cacheinfo", f"160000,{'1' * 40},vendor")
        self.assertEqual(files_of(self.gate(folder), UNREAD), ["vendor"])

    def test_a_sparse_checkout_is_not_complete_and_only_a_change_in_what_it_lacks_stops_the_gate(self):
        folder = self.branch(
            {"b/pod.yaml": POD, "b/pool.bicep": BICEP, "a/kustomization.yaml": "resources: [../b/pod.yaml]"}
        )
        git(folder, "sparse-checkout", "set", "a")
        self.assertEqual(check(folder, "--require-complete")["status"], 2)
        self.assertEqual(
            [each["file"] for each in self.assert_passes(folder)["skipped"]], ["a/kustomization.yaml", "b"]
        )
        self.assertEqual(self.gate(folder, "a")["status"], 0)
        git(folder, "sparse-checkout", "disable")
        commit(folder, {"b/pod.yaml": yaml_pod(name="other")})
        git(folder, "sparse-checkout", "set", "--sparse-index", "a")
        self.assertEqual(files_of(self.gate(folder), UNREAD), ["b/pod.yaml"])
