"""`--live`: the reference fleet against dumps of it that differ in one thing."""

import base64
import copy
import json
import shutil

import yaml
from audit_json import control
from json_schemas import validator
from manifests import as_dump, put, yaml_documents
from reference_fleet import REFERENCE, edited_reference, find, reference_objects
from support import Case, check, findings, gpulint

DRIFT = "configuration-drift"
GUARD = "gpulint-guard-pool-serving"
BINDING = "ValidatingAdmissionPolicyBinding"
OBJECTS = reference_objects()


def changed(kind, name, path, value, namespace=None):
    """An edit that sets one field."""
    return lambda objects: put(find(objects, kind, name, namespace), path, value)


def remove(kind, name, namespace=None):
    return lambda objects: objects.remove(find(objects, kind, name, namespace))


def clone(kind, name, new_name, namespace=None, **metadata):
    def edit(objects):
        objects.append(copy.deepcopy(find(objects, kind, name, namespace)))
        objects[-1]["metadata"] |= {"name": new_name, **metadata}

    return edit


def keep(*kinds):
    def edit(objects):
        objects[:] = [each for each in objects if each["kind"] in kinds]

    return edit


def only_in(namespace):
    def edit(objects):
        objects[:] = [each for each in objects if each["metadata"].get("namespace") == namespace]

    return edit


def sliced(text):
    return changed("ConfigMap", "device-plugin-config", ["data", "sliced"], text)


SLICED = find(OBJECTS, "ConfigMap", "device-plugin-config")["data"]["sliced"]
TAINT = {"key": "nvidia.com/gpu", "value": "true", "effect": "NoSchedule"}
POD_SPEC = ["spec", "template", "spec"]
DRIFTS = {
    "the taint nvidia.com/gpu of node l40s-01": changed("Node", "l40s-01", ["spec", "taints"], []),
    "the label nvidia.com/device-plugin.config": changed(
        "Node", "l40s-01", ["metadata", "labels", "nvidia.com/device-plugin.config"], "unshared"
    ),
    "is 8 in the cluster, and 4 in the files": sliced(SLICED.replace("replicas: 4", "replicas: 8")),
    "the quota requests.nvidia.com/gpu.shared": changed(
        "ResourceQuota", "gpus", ["spec", "hard", "requests.nvidia.com/gpu.shared"], "64", "research"
    ),
    "ResourceQuota gpus in research is in the files, and missing": remove("ResourceQuota", "gpus", "research"),
    "the Pod Security label": changed(
        "Namespace", "research", ["metadata", "labels", "pod-security.kubernetes.io/enforce"], "baseline"
    ),
    "spec.validationActions": changed(BINDING, GUARD, ["spec", "validationActions"], ["Audit"]),
    "spec.failurePolicy": changed("ValidatingAdmissionPolicy", GUARD, ["spec", "failurePolicy"], "Ignore"),
    "spec.matchResources.objectSelector": changed(
        BINDING, GUARD, ["spec", "matchResources", "objectSelector"], {"matchLabels": {"guarded": "true"}}
    ),
    "the subject User eve": changed("RoleBinding", "researchers", ["subjects"], [{"kind": "User", "name": "eve"}]),
    "Deployment miner in assistant": clone("Deployment", "chat", "miner"),
    "the toleration of any taint": changed("Deployment", "chat", [*POD_SPEC, "tolerations"], [{"operator": "Exists"}]),
    "GPU node l40s-09 is in the cluster": clone("Node", "l40s-01", "l40s-09"),
}
HARMLESS = {
    "a cordon": changed(
        "Node", "l40s-01", ["spec", "taints"], [TAINT, TAINT | {"key": "node.kubernetes.io/unschedulable"}]
    ),
    "a label that nothing selects": changed("Node", "l40s-01", ["metadata", "labels", "rack"], "7"),
    "a config that is laid out anew": sliced(json.dumps(yaml.safe_load(SLICED))),
    "a CPU quota": changed("ResourceQuota", "gpus", ["spec", "hard", "requests.cpu"], "8", "research"),
    "a quantity in another form": changed(
        "ResourceQuota", "gpus", ["spec", "hard", "requests.nvidia.com/gpu.shared"], "32000m", "research"
    ),
    "a default": changed(BINDING, GUARD, ["spec", "matchResources", "matchPolicy"], "Equivalent"),
    "a message": changed("ValidatingAdmissionPolicy", GUARD, ["spec", "validations", 0, "message"], "no"),
    "another image": changed(
        "Deployment", "chat", [*POD_SPEC, "containers", 0, "image"], "registry.example.com/chat:9"
    ),
    "a workload that is not running": remove("Deployment", "notebook"),
    "what a declared workload made": clone(
        "Deployment", "chat", "made", ownerReferences=[{"kind": "Deployment", "name": "chat", "controller": True}]
    ),
}


def check_live(folder, dump):
    """A dump that is refused gives no drift either, so that must not pass for an answer."""
    output = check(folder, "--live", dump)
    assert not output["problems"], output["problems"]
    return output


class Live(Case):
    def dump(self, *edits):
        objects = copy.deepcopy(OBJECTS)
        for edit in edits:
            edit(objects)
        return self.folder({"dump.yaml": yaml_documents(as_dump(objects))}) / "dump.yaml"

    def check(self, *edits):
        return check_live(REFERENCE, self.dump(*edits))

    def report(self, *edits):
        done = gpulint("report", "--format", "json", "--live", self.dump(*edits), cwd=REFERENCE)
        report = json.loads(done.stdout)
        validator("audit").validate(report)
        return report


class Kubernetes(Live):
    def test_a_cluster_that_is_as_declared_is_clean_and_proved(self):
        output = self.check()
        self.assertEqual((output["findings"], output["skipped"], output["status"]), ([], [], 0))
        self.assertEqual(gpulint("prove", "--live", self.dump(), cwd=REFERENCE).returncode, 0)

    def test_each_difference_is_found(self):
        for words, edit in DRIFTS.items():
            with self.subTest(words):
                self.assertIn(words, "\n".join(each["message"] for each in findings(self.check(edit), DRIFT)))

    def test_what_does_not_bear_on_tenancy_is_no_drift(self):
        self.assertEqual(findings(self.check(*HARMLESS.values()), DRIFT), [])

    def test_only_the_difference_that_weakens_a_wall_is_an_error(self):
        output = self.check(remove(BINDING, GUARD), DRIFTS["the quota requests.nvidia.com/gpu.shared"])
        found = {each["object"]: each["severity"] for each in findings(output, DRIFT)}
        self.assertEqual(found, {f"{BINDING}/{GUARD}": "error", "ResourceQuota/research/gpus": "warning"})

    def test_every_command_answers_for_the_running_cluster(self):
        dump = self.dump(remove(BINDING, GUARD))
        self.assertEqual(gpulint("prove", "--live", dump, cwd=REFERENCE).returncode, 1)
        for command in (["why", "assistant", "research"], ["model"]):
            with self.subTest(command):
                declared = gpulint(*command, cwd=REFERENCE).stdout
                running = gpulint(*command, "--live", f"kubernetes={dump}", cwd=REFERENCE).stdout
                self.assertGreater(running.count("voluntary"), declared.count("voluntary"))

    def test_a_kind_that_the_dump_lacks_is_unknown_and_proves_nothing(self):
        output = self.check(keep("Node", "Namespace"))
        self.assertEqual((output["findings"], output["status"]), ([], 0))
        (skipped,) = output["skipped"]
        self.assertIn("ResourceQuota", skipped["message"])
        done = gpulint("prove", "--live", self.dump(keep("Node", "Namespace")), cwd=REFERENCE)
        self.assertEqual(done.returncode, 1)
        self.assertIn("lacks", done.stderr)

    def test_a_dump_of_one_namespace_says_nothing_of_the_others(self):
        self.assertEqual(findings(self.check(only_in("research")), DRIFT), [])

    def test_a_dump_of_another_cluster_is_said_to_be_so(self):
        def rename(objects):
            for each in objects:
                if each["kind"] == "Node":
                    each["metadata"] |= {
                        "name": "staging-" + each["metadata"]["name"],
                        "labels": {"nvidia.com/gpu.count": "1"},
                    }

        output = self.check(rename, remove(BINDING, GUARD))
        self.assertEqual(output["findings"], [])
        self.assertIn("another cluster", output["skipped"][0]["message"])
        self.assertEqual(gpulint("prove", "--live", self.dump(rename), cwd=REFERENCE).returncode, 1)

    def test_a_dump_among_the_inputs_or_in_a_pipe_is_the_same_dump(self):
        dump = self.dump(DRIFTS["the Pod Security label"])
        folder = edited_reference(self.folder())
        shutil.copy(dump, folder / "kubernetes")
        inside = check(folder, "--live", "kubernetes/dump.yaml")
        piped = check(REFERENCE, "--live=-", stdin=dump.read_text())
        for output in (inside, piped):
            self.assertEqual([each["object"] for each in output["findings"]], ["Namespace/research"])

    def test_a_finding_of_both_sides_is_given_once_at_the_files(self):
        chat = copy.deepcopy(find(OBJECTS, "Deployment", "chat"))
        chat["spec"]["template"]["spec"]["containers"][0]["securityContext"] = {"privileged": True}
        folder = self.folder({"chat.yaml": yaml.safe_dump(chat)})
        dump = self.folder({"d.yaml": yaml.safe_dump(as_dump([chat]))}) / "d.yaml"
        self.assertTrue(check(folder)["findings"])
        self.assertEqual(check_live(folder, dump)["findings"], check(folder)["findings"])

    def test_a_node_is_compared_with_the_pool_that_describes_it(self):
        policy = "pools: {lab: {labels: {pool: lab}, taints: ['nvidia.com/gpu=true:NoSchedule']}}\n"
        folder = self.folder(
            {".gpulint.yaml": policy, "q.yaml": yaml.safe_dump(find(OBJECTS, "Namespace", "research"))}
        )
        dump = self.dump(keep("Node"), DRIFTS["the taint nvidia.com/gpu of node l40s-01"])
        found = {each["object"]: each["message"] for each in findings(check_live(folder, dump), DRIFT)}
        self.assertIn("taint", found.pop("Node/l40s-01"))
        self.assertNotIn("Node/l40s-02", found)
        self.assertEqual(["no file declares it" in text for text in found.values()], [True] * 4)

    def test_a_generated_name_does_not_part_a_node_from_its_pool(self):
        key = "eks.amazonaws.com/nodegroup"
        folder = self.folder({".gpulint.yaml": f"pools: {{lab: {{labels: {{pool: lab, {key}: lab}}}}}}\n"})
        (folder / "q.yaml").write_text(yaml.safe_dump(find(OBJECTS, "Namespace", "research")))
        dump = self.dump(keep("Node"), changed("Node", "l40s-01", ["metadata", "labels", key], "lab-2026"))
        found = {each["object"]: each["message"] for each in findings(check_live(folder, dump), DRIFT)}
        self.assertNotIn("no file declares it", found["Node/l40s-01"])

    def test_one_of_several_variants_in_the_files_is_enough(self):
        quota = find(OBJECTS, "ResourceQuota", "gpus", "research")
        larger = quota | {"spec": {"hard": {"requests.nvidia.com/gpu.shared": "64"}}}
        folder = self.folder({"small.yaml": yaml.safe_dump(quota), "large.yaml": yaml.safe_dump(larger)})
        self.assertEqual(findings(check_live(folder, self.dump(keep("ResourceQuota"), only_in("research"))), DRIFT), [])

    def test_no_secret_is_quoted_even_from_one_line(self):
        word = "correct-horse"
        encoded = base64.b64encode(word.encode()).decode()
        secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}, "data": {"k": encoded}}
        secret["metadata"]["annotations"] = {"last-applied": json.dumps({"stringData": {"k": word}})}
        objects = copy.deepcopy(OBJECTS)
        DRIFTS["the Pod Security label"](objects)
        text = json.dumps(as_dump([each for item in objects for each in (copy.deepcopy(secret), item)]))
        folder = self.folder({"whole.json": text, "cut.json": text[: text.rindex(encoded) + len(encoded)]})
        commands = [["check", "--format", each] for each in ("text", "json", "sarif", "markdown")]
        for command in (*commands, ["report"], ["report", "--format=json"]):
            for name in ("whole.json", "cut.json"):
                with self.subTest(command=command, dump=name):
                    done = gpulint(*command, "--live", folder / name, cwd=REFERENCE)
                    self.assertIn(name, done.stdout)
                    self.assertNotRegex(done.stdout + done.stderr, f"{word}|{encoded[:12]}")

    def test_what_is_no_dump_is_a_problem_and_no_drift(self):
        whole = self.dump().read_text()
        folder = self.folder({"empty.yaml": "", "table.txt": "NAME STATUS\ngpu-1 Ready\n"})
        (folder / "cut.yaml").write_text(whole[: whole.rindex("\n- apiVersion")])
        for option in (
            *(folder / name for name in ("empty.yaml", "table.txt", "cut.yaml", "absent")),
            f"x={self.dump()}",
        ):
            with self.subTest(option):
                output = check(REFERENCE, "--live", option)
                self.assertEqual((output["status"], output["findings"]), (2, []))


class Report(Live):
    def test_it_says_which_walls_were_checked(self):
        (whole,) = self.report()["live"]
        self.assertEqual(
            {(each["live"], each["checked"]) for each in whole["walls"]}, {("enforced", True), ("voluntary", True)}
        )
        (partial,) = self.report(keep("Node"))["live"]
        self.assertEqual({(each["live"], each["checked"]) for each in partial["walls"]}, {("unknown", False)})
        (drifted,) = self.report(remove(BINDING, GUARD))["live"]
        self.assertEqual([drifted["walls"][0][key] for key in ("declared", "change")], ["enforced", "weaker"])

    def test_drift_fails_the_controls_on_configuration_and_change_and_its_absence_earns_none(self):
        def statuses(report):
            return [control(report, name)["status"] for name in ("CC8.1", "A.8.32", "CM-6", "A.8.9")]

        self.assertEqual(statuses(self.report(DRIFTS["the quota requests.nvidia.com/gpu.shared"])), ["fail"] * 4)
        self.assertEqual(statuses(self.report())[:2], ["not-assessed"] * 2)

    def test_people_read_the_same(self):
        for name in ("html", "markdown"):
            text = gpulint(
                "report", "--format", name, "--live", self.dump(remove(BINDING, GUARD)), cwd=REFERENCE
            ).stdout
            for words in ("Weaker than declared", "Confirmed", "No dump of this cluster was seen", "1 difference from"):
                self.assertIn(words, text)
            self.assertNotIn("no live cluster was seen", text)

    def test_a_dump_that_was_compared_with_nothing_is_no_evidence(self):
        folder = self.folder({"empty.yaml": "apiVersion: v1\nitems: []\nkind: List\n"})
        text = gpulint("report", "--format", "markdown", "--live", folder / "empty.yaml", cwd=REFERENCE).stdout
        self.assertIn("files only; no live cluster was seen", text)
        self.assertIn("No live cluster was seen. What runs may differ", text)


CONF = """ClusterName=campus
SlurmctldHost=ctl
SelectType=select/cons_tres
ProctrackType=proctrack/cgroup
TaskPlugin=task/cgroup
AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageEnforce=associations,limits,qos
AccountingStorageTRES=gres/gpu
PriorityType=priority/basic
GresTypes=gpu
NodeName=g[1-2] Gres=gpu:a100:2
PartitionName=one Nodes=g1 AllowAccounts=physics MaxTime=48:00:00
PartitionName=two Nodes=g2 AllowAccounts=biology MaxTime=2880
"""
SITE = {
    "slurm.conf": CONF,
    "gres.conf": "Name=gpu Type=a100 File=/dev/nvidia[0-1]\n",
    "cgroup.conf": "ConstrainDevices=yes\n",
    "accounts.cfg": "QOS - 'normal':MaxTRESPerUser=gres/gpu=3\nCluster - 'campus'\nParent - 'root'\n"
    "Account - 'physics':GrpTRES=gres/gpu=2\nAccount - 'biology':MaxTRESPerJob=gres/gpu=1\n"
    "Parent - 'physics'\nUser - 'ada':GrpTRES=gres/gpu=5\n",
}
SETTINGS = """Configuration data as of 2026-01-05T09:00:00
AccountingStorageEnforce = associations,limits,qos
AccountingStorageTRES   = cpu,mem,energy,node,billing,gres/gpu
AccountingStorageType   = accounting_storage/slurmdbd
ClusterName             = campus
GresTypes               = gpu
PriorityType            = priority/basic
ProctrackType           = proctrack/cgroup
SelectType              = select/cons_tres
SLURM_VERSION           = 22.05.8
TaskPlugin              = task/cgroup

Cgroup Support Configuration:
ConstrainDevices        = yes

Slurmctld(primary) at ctl is UP
"""
NODE = (
    "NodeName={} CoresPerSocket=1\n   CPUAlloc=0 CPUTot=8\n"
    "   Gres=gpu:a100:2(S:0)\n   State=IDLE\n   Partitions={}\n   AllocTRES=\n\n"
)
PARTITION = (
    "PartitionName={}\n   AllowGroups=ALL AllowAccounts={} AllowQos=ALL\n   AllocNodes=ALL Default=NO QoS=N/A\n"
    "   ExclusiveUser=NO Hidden=NO\n   MaxNodes=UNLIMITED MaxTime=2-00:00:00\n   Nodes={}\n"
    "   PriorityTier=1 RootOnly=NO ReqResv=NO OverSubscribe=NO\n   State=UP TotalCPUs=8 TotalNodes=1\n\n"
)
SNAPSHOT = {
    "config.txt": SETTINGS,
    "nodes.txt": NODE.format("g1", "one") + NODE.format("g2", "two"),
    "partitions.txt": PARTITION.format("one", "physics", "g1") + PARTITION.format("two", "biology", "g2"),
    "assoc.txt": "Cluster|Account|User|Par Name|GrpTRES|MaxTRES|QOS|Def QOS\ncampus|root||||||\n"
    "campus|physics||root|gres/gpu=2|||\ncampus|physics|ada||gres/gpu=5|||\ncampus|biology||root||gres/gpu=1||\n",
    "qos.txt": "Name|Priority|GrpTRES|MaxTRESPU|MaxTRESPA\nnormal|0||gres/gpu=3|\n",
}


class Slurm(Case):
    def check(self, old="", new="", parts=tuple(SNAPSHOT)):
        snapshot = self.folder({name: SNAPSHOT[name].replace(old, new, 1) for name in parts})
        return check_live(self.folder(SITE), snapshot)

    def test_a_controller_that_is_as_declared_adds_nothing(self):
        self.assertEqual(self.check()["findings"], check(self.folder(SITE))["findings"])

    def test_each_difference_is_found_at_its_severity(self):
        for old, new, severity, words in (
            (
                "AllowAccounts=physics",
                "AllowAccounts=physics,biology",
                "error",
                "the gate AllowAccounts of partition one",
            ),
            ("Nodes=g2", "Nodes=g[1-2]", "error", "the list of GPU nodes of partition two"),
            ("PriorityTier=1", "PriorityTier=9", "warning", "PriorityTier"),
            ("gres/gpu=2", "gres/gpu=8", "warning", "the limit GrpTRES on gres/gpu of Account physics"),
            ("gres/gpu=2", "", "warning", "GrpTRES on gres/gpu of Account physics is not set in the cluster"),
            ("gres/gpu=1", "gres/gpu=8", "warning", "MaxTRESPerJob on gres/gpu of Account biology"),
            ("gres/gpu=5", "gres/gpu=8", "warning", "GrpTRES on gres/gpu of User physics/ada"),
            ("gres/gpu=3", "gres/gpu=8", "warning", "MaxTRESPerUser on gres/gpu of QOS normal"),
            ("gres/gpu=1||", "gres/gpu=1|normal,high|", "warning", "the list of QOS of Account biology"),
            ("biology||root", "biology||physics", "warning", "the parent of Account biology"),
            ("MaxTime=2-00:00:00", "MaxTime=UNLIMITED", "warning", "unlimited in the cluster, and 2880 minutes"),
            ("MaxNodes=UNLIMITED", "MaxNodes=1", "warning", "the limit MaxNodes of partition one"),
            ("associations,limits,qos", "associations,qos", "warning", "AccountingStorageEnforce=limits"),
            ("= yes", "= no", "warning", "ConstrainDevices"),
            ("a100:2", "a100:1", "warning", "the Gres of GPU node g1"),
        ):
            with self.subTest(new):
                (found,) = findings(self.check(old, new), DRIFT)
                self.assertIn(words, found["message"])
                self.assertEqual(found["severity"], severity)

    def test_a_partition_that_is_down_is_no_drift(self):
        self.assertEqual(findings(self.check("State=UP", "State=DOWN"), DRIFT), [])

    def test_a_part_is_compared_by_itself(self):
        self.assertEqual(findings(self.check(parts=["partitions.txt"]), DRIFT), [])
        (found,) = findings(self.check("=physics", "=ALL", ["partitions.txt"]), DRIFT)
        self.assertIn("AllowAccounts", found["message"])
        (found,) = findings(self.check("gres/gpu=3", "gres/gpu=8", ["partitions.txt", "qos.txt"]), DRIFT)
        self.assertIn("QOS normal", found["message"])

    def test_another_cluster_is_no_drift(self):
        output = self.check("= campus", "= other")
        self.assertEqual(findings(output, DRIFT), [])
        self.assertIn("another cluster", output["skipped"][0]["message"])
