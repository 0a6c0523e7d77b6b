"""`gpulint prove`: verdicts, exit statuses, witnesses, and agreement with `why` and the rules."""

import json

import yaml
from json_schemas import validator
from manifests import GPU_TAINT
from promised_site import GPU_TOLERATION, PINNED, SLURM, pod, proof, site, slurm_with
from support import ROOT, Case, check, findings, gpulint


def verdicts(cluster):
    return {each.get("pool") or each["tenant"]: each["verdict"] for each in cluster["promises"]}


class Verdicts(Case):
    def test_pinned_tenants_keep_every_promise(self):
        folder = self.folder(site(PINNED))
        cluster = proof(folder)
        self.assertEqual((cluster["status"], verdicts(cluster)), (0, {"own": "closed", "acme": "closed"}))
        self.assertEqual(
            {pair: (each["promised"], each["verdict"]) for pair, each in cluster["reach"].items()},
            {
                ("acme", "own"): (False, "open"),
                ("acme", "common"): (True, "closed"),
                ("globex", "own"): (True, "closed"),
                ("globex", "common"): (False, "open"),
            },
        )
        text = gpulint("prove", cwd=folder).stdout
        self.assertRegex(text, r"held: pool own is dedicated to acme\n  cluster.yaml:\d+ .*pool=common")

    def test_an_outsider_that_is_not_pinned_breaks_the_dedication_and_the_tier(self):
        folder = self.folder(site({"acme": "own"}))
        cluster = proof(folder)
        self.assertEqual((cluster["status"], verdicts(cluster)), (1, {"own": "open", "acme": "open"}))
        entry = cluster["reach"]["globex", "own"]
        self.assertEqual(entry["way"], "toleration")
        (step,) = entry["witness"]
        self.assertEqual((step["verb"], step["object"]["metadata"]["namespace"]), ("create", "globex"))
        text = gpulint("prove", cwd=folder).stdout
        self.assertIn("broken: pool own is dedicated to acme\n  globex can get onto pool own\n", text)
        self.assertIn("= witness: create Pod globex/", text)

    def test_why_and_the_rule_agree(self):
        for pins in (PINNED, {"acme": "own"}, {"globex": "common"}, None):
            with self.subTest(pins):
                folder = self.folder(site(pins))
                holds = gpulint("prove", cwd=folder).returncode == 0
                self.assertEqual(holds, pins == PINNED)
                self.assertEqual("separation: enforced" in gpulint("why", "acme", "globex", cwd=folder).stdout, holds)
                self.assertEqual(findings(check(folder), "separation-not-enforced") == [], holds)

    def test_a_written_pod_breaks_a_promise_that_the_policy_vouches_for(self):
        files = site(objects=[pod("globex", "stray", tolerations=[GPU_TOLERATION])], own_taints=[GPU_TAINT])
        files[".gpulint.yaml"] = files[".gpulint.yaml"].replace("  own:\n", "  own:\n    enforced-by: a webhook\n")
        promise = proof(self.folder(files))["promises"][0]
        self.assertEqual((promise["verdict"], promise["unclosed"][0]["workload"]), ("open", "Pod/globex/stray"))

    def test_unread_input_leaves_nothing_closed(self):
        folder = self.folder(site(PINNED) | {"pool.jsonnet": "{ kind: 'NodePool', limits: { 'nvidia.com/gpu': 8 } }"})
        cluster = proof(folder)
        self.assertEqual((cluster["status"], verdicts(cluster)), (1, {"own": "unknown", "acme": "unknown"}))
        self.assertNotIn("closed", {each["verdict"] for each in cluster["reach"].values()})
        self.assertIn("Not read:\n  pool.jsonnet:1", gpulint("prove", cwd=folder).stdout)

    def test_a_promise_with_no_cluster_is_not_held(self):
        done = gpulint("prove", cwd=self.folder({".gpulint.yaml": site()[".gpulint.yaml"]}))
        self.assertEqual(done.returncode, 1)
        self.assertIn("pool own is dedicated, but no cluster of the input has it", done.stdout)

    def test_with_no_promise_it_says_how_to_make_one(self):
        done = gpulint("prove", cwd=self.folder({"cluster.yaml": site()["cluster.yaml"]}))
        self.assertEqual(done.returncode, 0)
        self.assertIn("dedicated-to", done.stdout)

    def test_a_problem_is_status_2(self):
        self.assertEqual(gpulint("prove", ".", "missing.yaml", cwd=self.folder(site(PINNED))).returncode, 2)

    def test_one_tenant_is_judged_by_its_own_part(self):
        tenants = {name: {"namespaces": [name]} for name in ("acme", "globex", "initech")}
        folder = self.folder(site(PINNED, tenants=tenants))
        cluster = proof(folder, "--tenant", "globex")
        self.assertEqual((cluster["status"], set(cluster["reach"])), (0, {("globex", "own"), ("globex", "common")}))
        self.assertEqual(proof(folder, "--tenant", "acme")["status"], 1)
        done = gpulint("prove", "--tenant", "globe", cwd=folder)
        self.assertEqual((done.returncode, done.stdout), (2, ""))
        self.assertIn("the nearest is `globex`", done.stderr)

    def test_many_tenants_fit_one_screen(self):
        tenants = {f"team-{i}": {"namespaces": [f"team-{i}"], "trust": "external"} for i in range(200)}
        done = gpulint("prove", cwd=self.folder(site(tenants=tenants)))
        self.assertIn("0 of 201 promises held", done.stdout)
        self.assertLess(len(done.stdout.splitlines()), 50)

    def test_the_schema_takes_the_json(self):
        for folder in (self.folder(site()), ROOT / "fixtures" / "reference", ROOT / "fixtures" / "cluster-dump"):
            validator("prove").validate(json.loads(gpulint("prove", "--format", "json", cwd=folder).stdout))


class Slurm(Case):
    def test_gates_keep_the_promises(self):
        cluster = proof(self.folder(SLURM))
        self.assertEqual(cluster["status"], 0)
        (gate,) = cluster["reach"]["globex", "a[1-2]"]["evidence"]
        self.assertEqual((gate["file"], gate["line"]), ("slurm.conf", 9))

    def test_the_witness_is_a_batch_script_through_the_open_partition(self):
        folder = self.folder(
            slurm_with("Nodes=b[1-2] AllowAccounts=globex", "Nodes=ALL AllowAccounts=globex AllowQos=low")
        )
        entry = proof(folder, "--witness", "out")["reach"]["globex", "a[1-2]"]
        (step,) = entry["witness"]
        self.assertEqual((step["verb"], entry["evidence"][0]["line"]), ("sbatch", 10))
        for option in ("partition=common", "account=globex", "qos=low", "gres=gpu:a100:1", "nodelist=a1"):
            self.assertIn(f"#SBATCH --{option}\n", step["script"])
        self.assertEqual((folder / "out" / "hpc.globex.a_1-2_.sbatch").read_text(), step["script"])


class Witnesses(Case):
    def test_there_is_a_file_for_each_open_promised_pair(self):
        folder, out = self.folder(site()), self.folder() / "new" / "witnesses"
        for _ in range(2):
            cluster = proof(folder, "--witness", out)
            self.assertEqual(cluster["status"], 1)
        self.assertEqual({each.name for each in out.iterdir()}, {"default.globex.own.yaml", "default.acme.common.yaml"})
        steps = cluster["reach"]["globex", "own"]["witness"]
        written = list(yaml.safe_load_all((out / "default.globex.own.yaml").read_text()))
        self.assertEqual(written, [each["object"] for each in steps])

    def test_with_a_tenant_there_is_one_for_each_open_pair(self):
        out = self.folder()
        proof(self.folder(site(PINNED)), "--tenant", "acme", "--witness", out)
        self.assertEqual([each.name for each in out.iterdir()], ["default.acme.own.yaml"])

    def test_another_file_is_not_overwritten(self):
        out = self.folder({"default.globex.own.yaml": "mine: true\n"})
        done = gpulint("prove", "--witness", out, cwd=self.folder(site()))
        self.assertEqual((done.returncode, (out / "default.globex.own.yaml").read_text()), (2, "mine: true\n"))

    def test_odd_names_stay_text_and_stay_in_the_folder(self):
        names = ("../x\nkind: Secret\x1b[2J", "../x kind: Secret\x1b[2J")
        files = site()
        policy = yaml.safe_load(files[".gpulint.yaml"])
        policy["tenants"] |= {name: {"namespaces": [space]} for name, space in zip(names, ("on", "1e3"), strict=True)}
        out = self.folder() / "out"
        done = gpulint("prove", "--witness", out, cwd=self.folder(files | {".gpulint.yaml": json.dumps(policy)}))
        self.assertNotIn("\x1b", done.stdout)
        self.assertEqual(list(out.parent.iterdir()), [out])
        spaces = {yaml.safe_load(each.read_text())["metadata"]["namespace"] for each in out.iterdir()}
        self.assertEqual(spaces, {"acme", "globex", "on", "1e3"})
