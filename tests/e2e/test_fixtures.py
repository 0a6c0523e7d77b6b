"""The demo, the ten planted faults and the cluster dump give the findings that they are known to hold."""

from support import ROOT, Case, check, gpulint, model

FIXTURES = ROOT / "fixtures"


class Demo(Case):
    def test_prints_what_is_saved_beside_it(self):
        """After a deliberate change: build/gpulint check fixtures/demo > fixtures/demo.expected.txt"""
        done = gpulint("check", "fixtures/demo")
        self.assertEqual(done.stdout, (FIXTURES / "demo.expected.txt").read_text())
        self.assertEqual(done.returncode, 1)

    def test_has_five_faults(self):
        output = check(ROOT, "fixtures/demo", "--require-complete")
        self.assertCountEqual(
            [(each["rule"], each["location"]["file"].removeprefix("fixtures/demo/")) for each in output["findings"]],
            [
                ("mps-across-tenants", "tenants/acme/chat.yaml"),
                ("mps-across-tenants", "tenants/globex/embedder.yaml"),
                ("hard-slo-on-soft-sharing", "tenants/acme/chat.yaml"),
                ("slurm-devices-unconstrained", "slurm/cgroup.conf"),
                ("gpu-node-missing-taint", "platform/nodes.yaml"),
                ("missing-security-context", "tenants/initech/finetune.yaml"),
            ],
        )
        self.assertEqual(output["status"], 1)


class TenFaults(Case):
    PLANTED = (
        ("mps-across-tenants", "tenants/globex/embedder.yaml"),
        ("time-slicing-across-tenants", "tenants/initech/notebook.yaml"),
        ("gpu-node-missing-taint", "nodes/h100-02.yaml"),
        ("missing-security-context", "tenants/acme/ranker.yaml"),
        ("missing-security-context", "tenants/initech/finetune.yaml"),
        ("hard-slo-on-soft-sharing", "tenants/acme/chat.yaml"),
        ("gpu-access-without-request", "tenants/initech/gpu-stats.yaml"),
        ("vulnerable-gpu-stack", "platform/clusterpolicy.yaml"),
        ("mig-geometry-invalid", "platform/mig-parted-config.yaml"),
        ("slurm-devices-unconstrained", "slurm/cgroup.conf"),
    )
    # The other side of each shared GPU, and one more true fault: the plugin refuses MPS under `mig.strategy: mixed`.
    BESIDE = (
        ("mps-across-tenants", "tenants/acme/chat.yaml"),
        ("time-slicing-across-tenants", "tenants/globex/notebook.yaml"),
        ("invalid-sharing-config", "platform/device-plugin-config.yaml"),
    )

    def test_finds_all_ten_and_nothing_false(self):
        output = check(FIXTURES / "ten-faults")
        found = {(each["rule"], each["location"]["file"]) for each in output["findings"] if each["severity"] != "note"}
        self.assertEqual(found, {*self.PLANTED, *self.BESIDE})
        self.assertEqual(output["status"], 1)


class ClusterDump(Case):
    FOLDER = FIXTURES / "cluster-dump"

    def verdicts(self, name):
        output = check(self.FOLDER, name)
        self.assertEqual(output["problems"], [])
        keys = ("rule", "object", "severity", "confidence", "tenants", "message", "fingerprint")
        return [[each[key] for key in keys] for each in output["findings"]]

    def test_yaml_and_json_give_the_same_findings(self):
        from_yaml = self.verdicts("cluster.yaml")
        self.assertIn("time-slicing-across-tenants", [rule for rule, *_ in from_yaml])
        self.assertCountEqual(from_yaml, self.verdicts("cluster.json"))

    def test_live_pods_fold_into_their_owners(self):
        for name in ("cluster.yaml", "cluster.json"):
            with self.subTest(name):
                (cluster,) = model(self.FOLDER, name)["clusters"]
                ids = [each["id"] for each in cluster["workloads"]]
                self.assertEqual([each for each in ids if "transcriber" in each], ["Deployment/speech/transcriber"])
                self.assertIn("Pod/speech/notebook", ids)
