"""The pull-request gate: --since, policy-weakened and isolation-weakened."""

import shutil

from git_repository import Repository, commit, git
from manifests import GPU_TAINT
from promised_site import PINNED, SLURM, site, slurm_with
from small_cluster import node, on_one_gpu, pod, slurm
from support import POLICY, check, findings, needs_programs, objects, snapshot, write

MPS = "mps-across-tenants"
CONTEXT = "missing-security-context"


@needs_programs("git")
class Since(Repository):
    def test_moved_files_are_not_new(self):
        folder = self.branch({**on_one_gpu("acme", "globex"), **slurm("gpu Nodes=ALL AllowAccounts=a,b")})
        git(folder, "mv", "pods.yaml", "odd name é.yaml")
        git(folder, "mv", "slurm", "hpc")
        output = check(folder, "--since", "main")
        self.assertEqual((output["status"], output["findings"]), (0, []))

    def test_it_sees_uncommitted_work_and_touches_nothing(self):
        folder = self.branch(on_one_gpu("globex", "initech"))
        write(folder, {"staged.yaml": pod("acme")})
        git(folder, "add", "staged.yaml")
        write(folder, {"untracked.yaml": pod("hooli")})
        before = snapshot(folder)
        output = check(folder, "--since", "main")
        self.assertEqual((output["status"], objects(output, MPS)), (1, ["Pod/acme/app", "Pod/hooli/app"]))
        self.assertEqual(snapshot(folder), before)

    def test_a_platform_change_gives_findings_in_files_that_it_leaves_alone(self):
        folder = self.branch({**on_one_gpu("acme", "globex"), "nodes.yaml": node("n1", "whole")})
        commit(folder, {"nodes.yaml": node("n1", "mps")})
        output = check(folder, "--since", "main")
        self.assertEqual([each["location"]["file"] for each in findings(output, MPS)], ["pods.yaml"] * 2)
        self.assertEqual(findings(output, CONTEXT), [])

    def test_it_compares_with_the_merge_base_and_not_the_tip(self):
        folder = self.branch(on_one_gpu("acme", "globex"))
        git(folder, "switch", "main")
        commit(folder, {"nodes.yaml": node("n1", "whole")})
        git(folder, "switch", "change")
        self.assertEqual(check(folder, "--since", "main")["findings"], [])

    def test_from_a_subfolder(self):
        files = {f"prod/{name}": text for name, text in on_one_gpu("globex", "initech").items()}
        folder = self.branch({**files, POLICY: f"rules: {{{CONTEXT}: off}}\n"})
        commit(folder, {"prod/acme.yaml": pod("acme")})
        output = check(folder / "prod", "--since", "main")
        self.assertEqual(
            [(each["rule"], each["location"]["file"]) for each in output["findings"]], [(MPS, "acme.yaml")]
        )

    def test_a_path_that_the_base_lacks_is_all_new(self):
        folder = self.branch({"notes.txt": "nothing\n"})
        commit(folder, {f"prod/{name}": text for name, text in on_one_gpu("acme", "globex").items()})
        for output in (check(folder, "--since", "main", "prod"), check(folder / "prod", "--since", "main")):
            self.assertEqual((output["status"], len(findings(output, MPS))), (1, 2))

    def test_a_broken_file_in_the_base_can_be_mended(self):
        folder = self.branch({**on_one_gpu("acme"), "slurm.conf": "SlurmctldHost=ctl\nMailProg=\n"})
        commit(folder, {"slurm.conf": "SlurmctldHost=ctl\n"})
        self.assertEqual(check(folder, "--since", "main")["status"], 0)

    def test_in_a_linked_work_tree(self):
        folder = self.branch(on_one_gpu("globex", "initech"))
        linked = self.folder() / "linked"
        git(folder, "worktree", "add", "--detach", linked)
        write(linked, {"acme.yaml": pod("acme")})
        self.assertEqual(objects(check(linked, "--since", "main"), MPS), ["Pod/acme/app"])

    def test_an_unknown_ref_is_a_problem_and_hides_nothing(self):
        folder = self.branch(on_one_gpu("acme", "globex"))
        for ref in ("mian", "--all"):
            with self.subTest(ref):
                output = check(folder, f"--since={ref}")
                self.assertEqual((output["status"], len(findings(output, MPS))), (2, 2))
                self.assertIn(ref, output["problems"][0]["message"])

    def test_a_shallow_clone_is_told_the_fix(self):
        folder = self.branch(on_one_gpu("acme"))
        commit(folder, {"globex.yaml": pod("globex")})
        for branches in ("--single-branch", "--no-single-branch"):
            with self.subTest(branches):
                clone = self.folder()
                git(clone, "clone", "--depth=1", branches, folder.as_uri(), ".")
                output = check(clone, "--since", "origin/main")
                self.assertEqual(output["status"], 2)
                self.assertIn("fetch-depth: 0", output["problems"][0]["message"])

    def test_outside_a_repository(self):
        folder = self.branch(on_one_gpu("acme"))
        shutil.rmtree(folder / ".git")
        output = check(folder, "--since", "main")
        self.assertEqual(output["status"], 2)
        self.assertIn("git repository", output["problems"][0]["message"])


@needs_programs("git")
class WeakenedPolicy(Repository):
    def test_each_way_to_hide_a_finding(self):
        folder = self.branch({**on_one_gpu("acme", "globex"), POLICY: "version: 1\n"})
        for change in (
            f"rules: {{{MPS}: off}}",
            f"rules: {{{MPS}: note}}",
            "exclude: [pods.yaml]",
            "system-namespaces: [acme]",
            "tenants: {both: {namespaces: [acme, globex]}}",
            f"exceptions: [{{rule: {MPS}, tenant: acme, reason: later}}]",
            "fail-on: never",
        ):
            with self.subTest(change):
                write(folder, {POLICY: f"version: 1\n{change}\n"})
                output = check(folder, "--since", "main")
                places = [each["location"] for each in findings(output, "policy-weakened")]
                self.assertEqual({(each["file"], each["line"]) for each in places}, {(POLICY, 2)})

    def test_the_change_cannot_excuse_itself(self):
        folder = self.branch({**on_one_gpu("acme", "globex"), POLICY: "version: 1\n"})
        for change in (
            f"rules: {{{MPS}: off, policy-weakened: off}}",
            f"rules: {{{MPS}: off}} # gpulint: ignore[policy-weakened] fine",
            f"rules: {{{MPS}: off}}\nexceptions: [{{rule: policy-weakened, path: '**', reason: fine}}]",
            f"rules: {{{MPS}: off}}\nfail-on: never",
        ):
            with self.subTest(change):
                write(folder, {POLICY: change + "\n"})
                output = check(folder, "--since", "main")
                self.assertEqual((output["status"], bool(findings(output, "policy-weakened"))), (1, True))

    def test_deleting_the_policy(self):
        folder = self.branch({**on_one_gpu("acme"), POLICY: "tenants: {acme: {namespaces: [acme], slo: hard}}\n"})
        (folder / POLICY).unlink()
        messages = [each["message"] for each in findings(check(folder, "--since", "main"), "policy-weakened")]
        self.assertIn("hard-slo-on-soft-sharing", " ".join(messages))

    def test_comments_and_stricter_settings_weaken_nothing(self):
        folder = self.branch({**on_one_gpu("acme", "globex"), POLICY: "version: 1\n"})
        write(folder, {POLICY: f"# stricter\nversion: 1\nrules: {{{CONTEXT}: error}}\n"})
        self.assertEqual({each["rule"] for each in check(folder, "--since", "main")["findings"]}, {CONTEXT})


@needs_programs("git")
class IsolationWeakened(Repository):
    def since(self, before, after):
        folder = self.branch(before)
        write(folder, after)
        return check(folder, "--since", "HEAD")

    def unpromised(self, pins, **policy):
        tenants = {name: {"namespaces": [name]} for name in PINNED}
        pools = {name: {"labels": {"pool": name}, "taints": [GPU_TAINT]} for name in PINNED.values()}
        return site(pins, **{"tenants": tenants, "pools": pools} | policy)

    def test_a_dropped_pin_is_reported_for_the_tenant_that_gained_a_way(self):
        output = self.since(self.unpromised(PINNED), self.unpromised({"acme": "own"}))
        (finding,) = findings(output, "isolation-weakened")
        self.assertEqual((output["status"], finding["object"]), (1, "Tenant/globex"))
        self.assertIn("in the base, admission pins namespace globex to pool=common", finding["message"])

    def test_it_is_quiet_where_a_new_finding_says_so_or_the_two_trust_each_other(self):
        output = self.since(site(PINNED), site({"acme": "own"}))
        self.assertEqual({each["rule"] for each in output["findings"]}, {"separation-not-enforced"})
        tenants = {name: {"namespaces": [name], "domain": "corp"} for name in PINNED}
        before, after = (self.unpromised(pins, tenants=tenants) for pins in (PINNED, {"acme": "own"}))
        self.assertEqual(self.since(before, after)["findings"], [])

    def test_a_slurm_gate_counts(self):
        policy = {POLICY: 'slurm-version: "24.11"\ntenants: {acme: {accounts: [acme]}, globex: {accounts: [globex]}}'}
        after = slurm_with("AllowAccounts=acme", "AllowAccounts=acme,globex")
        (finding,) = findings(self.since(SLURM | policy, after | policy), "isolation-weakened")
        self.assertEqual((finding["object"], finding["location"]["line"]), ("Tenant/globex", 9))
