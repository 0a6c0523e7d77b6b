"""`gpulint model` as a table and a diagram, `why`, `init` and the form of `alerts`."""

import re

import yaml
from manifests import PIN
from small_cluster import HOSTILE, namespace, node, on_one_gpu, pod, slurm, stack, with_hostile_names
from support import Case, check, findings, gpulint, model, write

APART = {
    "stack.yaml": stack(),
    "nodes.yaml": node("a") + node("b"),
    "pods.yaml": pod("acme", "chat", pool="a") + pod("globex", "embed", pool="b"),
}
PINNED = {
    **APART,
    "spaces.yaml": namespace("acme", annotations={PIN: "pool=a"}) + namespace("globex", annotations={PIN: "pool=b"}),
}
ADMISSION = {".gpulint.yaml": "admission: [PodNodeSelector]\n"}


class View(Case):
    def show(self, files, *arguments):
        done = gpulint(*arguments, cwd=self.folder(files))
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout


class Model(View):
    def test_the_table_says_who_shares_what(self):
        text = self.show(on_one_gpu("acme", "globex"), "model")
        self.assertRegex(text, r"acme +acme +internal +- +1 +container +mps +n1")
        self.assertRegex(text, r"n1 +1 +NVIDIA-L4 +nvidia.com/gpu x16 \(mps\) +nodes.yaml:\d+")
        self.assertRegex(text, r"n1 +a GPU through MPS +across +proven +acme and globex")

    def test_tenants_that_each_fill_the_node_do_not_share_it(self):
        files = {"nodes.yaml": node("a"), "stack.yaml": stack(), "p.yaml": pod("acme", gpus=4) + pod("globex", gpus=4)}
        self.assertIn("No two tenants meet", self.show(files, "model"))

    def test_the_diagram_marks_only_sharing_across_domains(self):
        files = on_one_gpu("acme", "globex")
        chart = self.show(files, "model", "--format", "mermaid")
        self.assertEqual(chart.count('-->|"mps"| c0p0'), 2)
        self.assertIn(":::soft", chart)
        files[".gpulint.yaml"] = "tenants: {acme: {domain: corp}, globex: {domain: corp}}\n"
        self.assertNotIn(":::", self.show(files, "model", "--format", "mermaid"))

    def test_output_grows_with_tenants_and_not_with_pairs(self):
        for form in ("text", "mermaid"):
            few, many = (
                len(self.show(on_one_gpu(*(f"t{i:03}" for i in range(count))), "model", "--format", form))
                for count in (30, 300)
            )
            self.assertLess(many, few * 11)

    def test_names_cannot_leave_a_label_of_the_diagram(self):
        chart = self.show(with_hostile_names(), "model", "--format", "mermaid")
        self.assertIn("x#60;script#62;", chart)
        for line in chart.replace("<br/>", " ").splitlines():
            self.assertRegex(line, r'^[^"]*("([\w ./,()+\ufffd-]|#\d+;)*"[^"]*)?$')


class Terminal(View):
    def test_names_steer_neither_a_terminal_nor_a_job_log(self):
        for arguments in (["model"], ["why", "acme", "globex"]):
            text = self.show(with_hostile_names(), *arguments)
            self.assertIn("x<script>", text)
            self.assertNotRegex(text, "(?m)[\x1b\u202e]|##\\[|^\\s*::")


class Why(View):
    def test_the_proof_cites_lines_that_hold_its_links(self):
        files = on_one_gpu("acme", "globex")
        text = self.show(files, "why", "acme", "globex")
        self.assertIn("acme and globex can share a GPU through MPS", text)
        self.assertIn("confidence: proven", text)
        cited = re.findall(r"(?m)^  (\S+):(\d+) ", text)
        self.assertEqual([name for name, _ in cited], ["pods.yaml", "stack.yaml", "nodes.yaml", "pods.yaml"])
        for (name, line), word in zip(cited, ("nvidia.com/gpu", "mps", "n1", "nvidia.com/gpu"), strict=True):
            self.assertIn(word, files[name].splitlines()[int(line) - 1])

    def test_a_missing_link_is_named(self):
        text = self.show({"stack.yaml": stack("mps"), "p.yaml": pod("acme") + pod("globex")}, "why", "acme", "globex")
        self.assertIn("confidence: likely", text)
        self.assertIn("assumption: the input does not describe these GPU nodes", text)

    def test_each_kind_of_separation(self):
        for files, separation in (
            (APART, "voluntary"),
            ({**PINNED, **ADMISSION}, "enforced"),
            (PINNED, "unknown"),
            ({"pods.yaml": APART["pods.yaml"]}, "voluntary"),
            ({"pods.yaml": pod("acme"), ".gpulint.yaml": "tenants: {globex: {namespaces: [globex]}}\n"}, "unknown"),
            ({**PINNED, **ADMISSION, "k/kustomization.yaml": "resources: [https://example.com/base]\n"}, "unknown"),
        ):
            with self.subTest(separation, files=list(files)):
                text = self.show(files, "why", "acme", "globex")
                self.assertIn(f"separation: {separation};", text)
                self.assertEqual("cannot share" in text, separation == "enforced")
                self.assertNotIn("isolated", text)

    def test_workloads_go_by_id_or_by_name(self):
        for name in ("Pod/acme/chat", "acme/chat", "chat"):
            text = self.show({**APART, "more.yaml": pod("acme", "other", pool="b")}, "why", name, "embed")
            self.assertIn(f"{name} lands only on a", text)
            self.assertIn("separation: voluntary", text)

    def test_unknown_and_ambiguous_names_are_refused(self):
        folder = self.folder(on_one_gpu("acme", "globex"))
        for name, hint in (("acne", "nearest is `acme`"), ("app", "Pod/acme/app and"), ("globex", "twice")):
            done = gpulint("why", name, "globex", cwd=folder)
            self.assertEqual(done.returncode, 2)
            self.assertIn(hint, done.stdout + done.stderr)

    def test_a_workload_without_a_namespace_is_unknown(self):
        text = self.show({**APART, "stray.yaml": pod(None, "stray")}, "why", "stray", "acme")
        self.assertIn("it is unknown whether", text)
        self.assertIn("--namespace", text)

    def test_one_domain_may_share(self):
        policy = "tenants: {acme: {domain: corp}, globex: {domain: corp}}\n"
        text = self.show({**on_one_gpu("acme", "globex"), ".gpulint.yaml": policy}, "why", "acme", "globex")
        self.assertIn("can share a GPU", text)
        self.assertIn("trust domain corp", text)

    def test_different_clusters(self):
        text = self.show({**APART, **slurm("p Nodes=ALL AllowAccounts=physics")}, "why", "acme", "physics")
        self.assertIn("different clusters", text)
        self.assertIn("physics is in hpc (slurm)", text)

    def test_slurm_tenants(self):
        files = slurm("p Nodes=gpu[01-02] AllowAccounts=physics,maths", "b Nodes=gpu[03-04] AllowAccounts=biology")
        self.assertRegex(self.show(files, "why", "physics", "maths"), r"(?s)can share.*slurm/slurm.conf:9")
        self.assertIn("separation: enforced", self.show(files, "why", "physics", "biology"))


class Init(View):
    def draft(self, files):
        """Runs `init`, and checks that the draft is valid and changes neither the tenants nor any verdict."""

        def state():
            result = check(folder)
            self.assertEqual(result["problems"], [])
            owners = [(each["id"], each["tenant"]) for one in model(folder)["clusters"] for each in one["workloads"]]
            return owners, {(each["rule"], each["object"], each["severity"]) for each in result["findings"]}

        folder = self.folder(files)
        owners, found = state()
        self.assertEqual(gpulint("init", cwd=folder).returncode, 0)
        owners_after, found_after = state()
        self.assertEqual(owners_after, owners)
        self.assertLessEqual(found, found_after)
        return folder, (folder / ".gpulint.yaml").read_text()

    def test_it_lists_namespaces_accounts_and_groups(self):
        partitions = slurm("p Nodes=gpu[01-02] AllowAccounts=physics,acme", "b Nodes=gpu[03-04] AllowGroups=lab")
        _, text = self.draft({**on_one_gpu("acme", "globex"), **partitions})
        self.assertRegex(text, r"  acme:.*\n    namespaces: \[acme\]\n    accounts: \[acme\]\n")
        self.assertRegex(text, r"  lab:.*\n    groups: \[lab\]\n")

    def test_names_are_quoted_and_match_only_themselves(self):
        _, text = self.draft({**with_hostile_names(), "more.yaml": "".join(map(pod, ("no", "007", "a*", "g?obex")))})
        self.assertTrue(text.isascii())
        self.assertIn('namespaces: ["no"]', text)
        self.assertIn(r'namespaces: ["/a\\*/"]', text)

    def test_an_empty_folder_gets_a_valid_policy(self):
        self.assertIn("No tenant was found", self.draft({})[1])

    def test_the_commented_examples_are_valid(self):
        folder, text = self.draft({"pods.yaml": pod("acme"), **slurm("p Nodes=ALL AllowAccounts=physics")})
        uncommented = re.sub(r"(?m)^# ([a-z-]+:.*\n(?:#  .*\n)*)", lambda match: match[1].replace("\n# ", "\n"), text)
        self.assertIn("\npools:\n  a100:", uncommented)
        write(folder, {".gpulint.yaml": uncommented})
        self.assertEqual(check(folder)["problems"], [])


class Alerts(View):
    def test_both_forms_satisfy_the_monitoring_rules(self):
        policy = "tenants: {acme: {class: serving}, globex: {class: training}}\n"
        for form in ("prometheus-rule", "rules"):
            folder = self.folder({**on_one_gpu("acme", "globex"), ".gpulint.yaml": policy})
            self.assertTrue(findings(check(folder), "missing-gpu-alerts"))
            write(folder, {"alerts.yaml": gpulint("alerts", "--format", form, cwd=folder).stdout})
            result = check(folder)
            self.assertEqual(result["problems"] + result["skipped"], [])
            self.assertEqual(findings(result, "dead-gpu-alert") + findings(result, "missing-gpu-alerts"), [])

    def test_the_exporter_settings_that_the_rules_need_are_named(self):
        for form in ("prometheus-rule", "rules"):
            text = gpulint("alerts", "--format", form, cwd=self.folder(on_one_gpu("acme", "globex"))).stdout
            self.assertIn("KUBERNETES_VIRTUAL_GPUS", text)
            self.assertIn("KUBERNETES_ENABLE_DRA=true", text)

    def test_names_stay_inside_strings(self):
        text = self.show(with_hostile_names(), "alerts")
        self.assertTrue(text.isascii())
        self.assertNotRegex(text, r"(?m)\x1b|^::")
        rules = yaml.safe_load(text)["spec"]["groups"][0]["rules"]
        holders = [rule for rule in rules if HOSTILE[:9] in str(rule)]
        self.assertEqual({rule.get("record") for rule in holders}, {"gpulint:namespace_tenant:info"})
        self.assertIn(HOSTILE, [rule["labels"]["tenant"] for rule in holders])
