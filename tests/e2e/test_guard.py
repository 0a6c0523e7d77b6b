"""`gpulint guard`: the policies that it chooses, and that they make the promises hold."""

import yaml
from manifests import GPU_TAINT
from promised_site import GPU_TOLERATION, SLURM, namespace, pod, proof, site, slurm_with
from reference_breaks import EMBED, swap
from reference_fleet import edited_reference
from support import Case, check, findings, gpulint

OWN_TOLERATION = {"key": "dedicated", "value": "acme"}
WELL_PLACED = [
    pod("acme", "chat", nodeSelector={"pool": "own"}, tolerations=[GPU_TOLERATION, OWN_TOLERATION]),
    pod("globex", "embed", nodeSelector={"pool": "common"}, tolerations=[GPU_TOLERATION]),
    pod("globex", "web", gpus=0),
]


def specs(text, kind):
    documents = filter(None, yaml.safe_load_all(text))
    return {each["metadata"]["name"]: each["spec"] for each in documents if each["kind"] == kind}


def expression(text, name):
    return specs(text, "ValidatingAdmissionPolicy")[f"gpulint-guard-{name}"]["validations"][0]["expression"]


def namespaces(text, name):
    binding = specs(text, "ValidatingAdmissionPolicyBinding")[f"gpulint-guard-{name}"]
    (selector,) = binding["matchResources"]["namespaceSelector"]["matchExpressions"]
    assert selector["key"] == "kubernetes.io/metadata.name" and binding["validationActions"] == ["Deny"]
    return selector["operator"], selector["values"]


class Guard(Case):
    def guarded(self, files):
        """The policies, once they are seen to close every promise and to refuse none of the pods."""
        folder = self.folder(files)
        self.assertEqual(gpulint("prove", cwd=folder).returncode, 1)
        done = gpulint("guard", "--output", "guard.yaml", cwd=folder)
        self.assertEqual((done.returncode, done.stdout), (0, ""), done.stderr)
        self.assertNotIn("would refuse", done.stderr)
        self.assertEqual(proof(folder)["status"], 0)
        output = check(folder)
        for rule in ("separation-not-enforced", "unschedulable-gpu-workload"):
            self.assertEqual(findings(output, rule), [])
        text = (folder / "guard.yaml").read_text()
        self.assertEqual(gpulint("guard", "--output", "guard.yaml", cwd=folder).returncode, 0)
        self.assertEqual((folder / "guard.yaml").read_text(), text)
        return text

    def test_a_taint_of_its_own_keeps_others_out_and_a_selector_keeps_the_tenant_in(self):
        text = self.guarded(site(objects=WELL_PLACED, **{"system-namespaces": ["monitoring"]}))
        self.assertNotIn("nodeSelector", expression(text, "pool-own"))
        self.assertEqual(namespaces(text, "pool-own"), ("NotIn", ["acme", "kube-system", "monitoring"]))
        self.assertNotIn("tolerations", expression(text, "tenant-acme"))
        self.assertEqual(namespaces(text, "tenant-acme"), ("In", ["acme"]))
        policies = specs(text, "ValidatingAdmissionPolicy")
        rules = {name: each["matchConstraints"]["resourceRules"][0] for name, each in policies.items()}
        self.assertEqual(rules["gpulint-guard-pool-own"]["operations"], ["CREATE", "UPDATE"])
        self.assertEqual(rules["gpulint-guard-bindings"]["resources"], ["pods/binding", "bindings"])

    def test_with_a_shared_taint_only_pods_that_tolerate_it_must_select(self):
        text = self.guarded(site(objects=WELL_PLACED, own_taints=[GPU_TAINT]))
        self.assertIn("nodeSelector", expression(text, "pool-own"))

    def test_a_kept_tenant_keeps_its_affinity_and_its_cpu_pods(self):
        terms = [{"matchExpressions": [{"key": "pool", "operator": "In", "values": ["own"]}]}]
        affinity = {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": terms}}}
        chat = pod("acme", "chat", affinity=affinity, tolerations=[GPU_TOLERATION, OWN_TOLERATION])
        self.guarded(site(objects=[chat, pod("acme", "web", gpus=0)]))

    def test_a_tier_that_rests_on_a_runtime_class_is_forced(self):
        kata = {"apiVersion": "node.k8s.io/v1", "kind": "RuntimeClass", "metadata": {"name": "vm"}, "handler": "kata"}
        chat = pod("acme", "chat", runtimeClassName="vm", tolerations=[GPU_TOLERATION])
        pools = {"common": {"labels": {"pool": "common"}, "taints": [GPU_TAINT]}}
        text = self.guarded(site(objects=[kata, chat, *WELL_PLACED[1:]], pools=pools))
        self.assertIn("runtimeClassName in ['vm']", expression(text, "tenant-acme"))

    def test_a_new_namespace_is_covered(self):
        text = gpulint("guard", cwd=self.folder(site())).stdout
        newcomer = [namespace("initech"), pod("initech", "web", gpus=0)]
        cluster = proof(self.folder(site(objects=newcomer) | {"guard.yaml": text}))
        self.assertEqual(cluster["reach"]["initech", "own"]["verdict"], "closed")

    def test_it_asks_for_a_taint_sooner_than_refuse_a_pod(self):
        done = gpulint("guard", cwd=self.folder(site(objects=WELL_PLACED, own_taints=[])))
        self.assertEqual(done.returncode, 1)
        self.assertIn("need the taint dedicated=own:NoSchedule", done.stderr)
        self.assertIn("broken: pool own", done.stderr)
        tainted = site(own_taints=["dedicated=own:NoSchedule"]) | {"guard.yaml": done.stdout}
        self.assertEqual(proof(self.folder(tainted))["status"], 0)

    def test_it_names_the_pods_that_it_refuses(self):
        stray = pod("globex", "stray", tolerations=[{"operator": "Exists"}])
        done = gpulint("guard", cwd=self.folder(site(objects=[*WELL_PLACED, stray])))
        self.assertEqual(done.returncode, 0)
        self.assertRegex(done.stderr, r"would refuse these pods:\n  cluster.yaml:\d+  Pod/globex/stray must .*\n\n")

    def test_a_queue_that_selects_the_pool_spares_its_pods(self):
        folder = edited_reference(self.folder(), [swap(EMBED, "      nodeSelector: {pool: lab}\n", "")])
        done = gpulint("guard", cwd=folder)
        self.assertEqual(done.returncode, 0)
        self.assertNotIn("would refuse", done.stderr)

    def test_more_tenants_make_no_more_policies(self):
        tenants = {name: {"namespaces": [name]} for name in ("acme", *(f"team-{i}" for i in range(50)))}
        text = gpulint("guard", cwd=self.folder(site(tenants=tenants))).stdout
        self.assertEqual(len(specs(text, "ValidatingAdmissionPolicyBinding")), 2)

    def test_a_name_cannot_end_a_cel_string(self):
        pools = {"Own Pool": {"labels": {"pool": "x']||true||['"}, "taints": [], "dedicated-to": ["acme"]}}
        text = gpulint("guard", cwd=self.folder(site(pools=pools))).stdout
        self.assertIn(r"['x\x27\x5d\x7c\x7ctrue\x7c\x7c\x5b\x27']", expression(text, "pool-own-pool"))

    def test_it_writes_nothing_over_an_input_or_after_a_problem(self):
        files = site()
        folder = self.folder(files)
        self.assertEqual(gpulint("guard", "-o", "cluster.yaml", cwd=folder).returncode, 2)
        self.assertEqual((folder / "cluster.yaml").read_text(), files["cluster.yaml"])
        done = gpulint("guard", ".", "missing.yaml", cwd=folder)
        self.assertEqual((done.returncode, done.stdout), (2, ""))

    def test_one_of_several_clusters_must_be_named(self):
        files = site(clusters={"east": {"paths": ["east"]}, "west": {"paths": ["west"]}})
        manifests = files.pop("cluster.yaml")
        folder = self.folder(files | {"east/all.yaml": manifests, "west/all.yaml": manifests})
        for arguments, status in (([], 2), (["--cluster", "north"], 2), (["--cluster", "west"], 0)):
            self.assertEqual(gpulint("guard", *arguments, cwd=folder).returncode, status, arguments)

    def test_on_slurm_it_names_the_gate(self):
        done = gpulint("guard", cwd=self.folder(slurm_with(" AllowAccounts=acme", "")))
        self.assertEqual((done.returncode, done.stdout), (1, ""))
        self.assertRegex(done.stderr, r"slurm.conf:9 .*set AllowAccounts=acme on partition own")
        self.assertEqual(gpulint("guard", cwd=self.folder(SLURM)).returncode, 0)
