"""A control passes only on evidence of its own subject, and fails only for that."""

import csv
import datetime
import io
import json
import re

from audit_json import control, controls, with_id
from audited_estate import estate, pod
from manifests import json_documents, resource
from reference_breaks import BREAKS, CHAT, in_notebook_pod, namespace, swap
from reference_fleet import REFERENCE, edited_reference
from support import ROOT, Case, gpulint
from written_policies import bound, validating

DATE = "2026-09-01"
NETWORK = "kubernetes/tenants/assistant/network-policy.yaml"
NEVER_PASS = {"CC8.1", "A.8.32"}


def add(name, text):
    return lambda folder: (folder / name).write_text(text)


def binding(role, group, space=None):
    """Gives the group a ClusterRole in this namespace, or else across the cluster."""
    return json_documents(*bound(role, f"kind: Group, name: {group}", space))


def level(tenant, name):
    return swap(namespace(tenant), "enforce: restricted", f"enforce: {name}")


# Each break of the reference fleet, with exactly the controls that it fails.
CONTROL_BREAKS = {
    "Pod Security off": (
        [level("foundation", "privileged")],
        "5.2.2 5.2.3 5.2.4 5.2.5 5.2.6 5.2.7 5.2.9 5.2.11 A.8.2",
    ),
    "Pod Security baseline": ([level("foundation", "baseline")], "5.2.6 5.2.7 5.2.9"),
    "cluster-admin in a namespace": (
        [add("kubernetes/extra.yaml", binding("cluster-admin", "pipelines", "pipelines"))],
        # It can take the Pod Security label off, and so get a privileged pod in.
        "AC-3 AC-6 CC6.1 CC6.3 A.5.15 A.8.2 CM-7 4.4.3 5.2.2",
    ),
    "a policy that admits all": (
        [swap(NETWORK, "    - from:\n", "    - {}\n    - from:\n")],
        "AC-4 4.3.3 5.3.2 CC6.6 A.8.22",
    ),
    "an old toolkit": (BREAKS["vulnerable-gpu-stack"], "RA-5 SI-2 4.4.1 CC7.1 A.8.8"),
    "a writable root": (BREAKS["missing-security-context"], "CM-7 4.4.3 5.6.3"),
    "no seccomp profile": (
        [swap(CHAT, "        seccompProfile: {type: RuntimeDefault}\n", "")],
        "4.4.3 5.6.2 seccompProfile_restricted",
    ),
    "root": ([swap(CHAT, "runAsUser: 10001", "runAsUser: 0")], "AC-6 4.4.3 5.2.7 5.6.3 runAsNonRoot"),
    "escalation": (
        [swap(CHAT, "Escalation: false", "Escalation: true")],
        "AC-6 4.4.3 5.2.6 5.6.3 allowPrivilegeEscalation",
    ),
    "a capability": (
        [swap(CHAT, "drop: [ALL]", "drop: [ALL], add: [NET_RAW]")],
        "AC-6 CM-7 4.4.3 5.2.9 5.6.3 capabilities_restricted",
    ),
    "privilege": (
        BREAKS["privileged-gpu-workload"],
        "AC-6 CM-7 SC-39 4.4.3 5.2.2 5.2.6 5.6.3 privileged allowPrivilegeEscalation CC6.1 A.8.2",
    ),
    "hostPID": ([in_notebook_pod("hostPID: true")], "SC-39 4.4.3 5.2.3 hostNamespaces"),
    "a host path": (
        [in_notebook_pod("volumes: [{name: data, hostPath: {path: /data}}]")],
        "AC-6 4.4.3 5.2.11 hostPathVolumes CC6.1 A.8.3",
    ),
    "two domains on one GPU": (BREAKS["time-slicing-across-tenants"], "SC-4 SC-39 4.3.4 CC6.1 A.8.3"),
    "no guard": (BREAKS["separation-not-enforced"], "AC-3 SC-7(21) 4.3.4 CC6.1 A.5.15"),
    "no quota": (BREAKS["missing-gpu-quota"], "SC-5 SC-6 A.8.6"),
    "a misspelt setting": (BREAKS["ignored-sharing-setting"], "CM-6 A.8.9"),
    # It is a tenant of its own, on the lab's shared GPUs.
    "a stray namespace": (BREAKS["unassigned-workload"], "5.6.1 A.5.15 SC-4 SC-39 4.3.4 CC6.1 A.8.3"),
}
# What a break leaves without evidence.
LEFT_OPEN = {
    "cluster-admin in a namespace": "5.2.3 5.2.4 5.2.5 5.2.6 5.2.7 5.2.9 5.2.11",
    # It has no Namespace object, network policy or queue.
    "a stray namespace": "AC-4 CM-6 4.3.3 5.2.2 5.2.3 5.2.4 5.2.5 5.2.6 5.2.7 5.2.9 5.2.11 5.3.2 A.8.2 A.8.9 A.8.22",
}


class ControlCase(Case):
    def report(self, folder, form="json", date=DATE):
        done = gpulint("report", "--format", form, "--date", date, cwd=folder)
        self.assertEqual(done.returncode, 0, done.stderr)
        return json.loads(done.stdout) if form == "json" else done.stdout

    def statuses(self, files, *names, date=DATE):
        audit = self.report(self.folder(files), date=date)
        return [control(audit, name)["status"] for name in names]


def having(audit, status):
    return {each["id"] for each in controls(audit) if each["status"] == status}


class Reference(ControlCase):
    def test_it_passes_all_that_files_can_show(self):
        audit = self.report(REFERENCE)
        self.assertEqual((audit["verdict"]["conclusion"], audit["findings"]), ("pass", []))
        self.assertEqual((len(having(audit, "pass")), having(audit, "not-assessed")), (46, NEVER_PASS))
        self.assertIn("review and approval", control(audit, "CC8.1")["ask"])
        self.assertEqual(control(audit, "AC-4")["not_covered"], ["Slurm cluster slurm"])
        self.assertEqual([each["verdict"] for each in audit["promises"]], ["held"] * 6)
        self.assertEqual(
            {each["key"] for each in audit["assertions"]} & {"admission", "domain"}, {"admission", "domain"}
        )
        for name, line in {
            "refuses-privileged": "pod-security.kubernetes.io/enforce: restricted",
            "non-root": "runAsNonRoot: true",
            "namespace-ingress": "- from:",
            "tenant-roles": "name: edit",
            "gpu-node-missing-taint": "nvidia.com/gpu",
        }.items():
            self.assertIn(line, with_id(audit["checks"], name)["objects"][0]["found"])

    def test_there_is_a_break_for_each_control_that_can_pass(self):
        broken = {name for _, names in CONTROL_BREAKS.values() for name in names.split()}
        self.assertEqual(broken, having(self.report(REFERENCE), "pass"))

    def test_each_break_fails_its_own_controls_and_no_other(self):
        for name, (edits, failing) in CONTROL_BREAKS.items():
            with self.subTest(name):
                audit = self.report(edited_reference(self.folder(), edits))
                self.assertEqual(having(audit, "fail"), set(failing.split()))
                self.assertEqual(having(audit, "not-assessed"), NEVER_PASS | set(LEFT_OPEN.get(name, "").split()))
                self.assertNotEqual(audit["verdict"]["conclusion"], "pass")

    def test_pages_cite_the_controls_that_rest_on_their_rules(self):
        audit = self.report(REFERENCE)
        rows = csv.reader((ROOT / "rules/data/checks.tsv").read_text().splitlines()[3:], delimiter="\t")
        self.assertEqual({row[0] for row in rows}, {each["id"] for each in audit["checks"]})
        cited = set()
        for page in (ROOT / "rules").glob("*/*.md"):
            for groups in re.findall(r"(?m)^- Controls: (.*)", page.read_text()):
                cited |= {(page.stem, name) for group in groups.split(";") for name in group.split()[1:]}
        self.assertEqual({(rule, each["id"]) for each in controls(audit) for rule in each["rules"]}, cited)


SPACES = json_documents(resource("v1", "Namespace", "acme"), resource("v1", "Namespace", "globex"))


def admission_policy(expression, action="Deny"):
    return json_documents(*validating(expression, binding=f"validationActions: [{action}]"))


class Evidence(ControlCase):
    def test_hardened_pods_say_nothing_of_admission_roles_or_networks(self):
        found = self.statuses(estate(), "5.2.2", "CC6.3", "AC-4", "CC8.1", "privileged")
        self.assertEqual(found, ["not-assessed"] * 4 + ["pass"])

    def test_admission_by_policy(self):
        unprivileged = ".all(c, !c.?securityContext.?privileged.orValue(false))"
        main = "object.spec.containers" + unprivileged
        both = f"{main} && object.spec.?initContainers.orValue([]){unprivileged}"
        for name, (text, expected) in {
            "refuses it": (admission_policy(both), ["pass", "fail"]),
            "forgets init containers": (admission_policy(main), ["fail", "fail"]),
            "only warns": (admission_policy(both, "Warn"), ["fail", "fail"]),
            "refuses the image": (
                admission_policy("object.spec.containers.all(c, c.image == 'app')"),
                ["not-assessed"] * 2,
            ),
        }.items():
            with self.subTest(name):
                files = {**estate(), "spaces.yaml": SPACES, "policy.yaml": text}
                self.assertEqual(self.statuses(files, "5.2.2", "5.2.3"), expected)

    def test_roles(self):
        for text, expected in (
            (binding("edit", "devs", "acme"), "pass"),
            (binding("custom", "devs", "acme"), "not-assessed"),
            (binding("edit", "globex", "acme"), "fail"),
            (binding("view", "acme"), "not-assessed"),
            (binding("cluster-admin", "acme"), "fail"),
            (binding("cluster-admin", "operators"), "not-assessed"),
        ):
            with self.subTest(text):
                self.assertEqual(self.statuses({**estate(), "rbac.yaml": text}, "CC6.3"), [expected])

    def test_slurm_has_no_evidence_of_networks(self):
        files = {each.name: each.read_text() for each in (REFERENCE / "slurm").glob("*.c*")}
        found = self.statuses(files, "AC-4", "CC6.6", "A.8.22", "RA-5", "5.3.2")
        self.assertEqual(found, ["not-assessed"] * 4 + ["not-applicable"])

    def test_advisories_last_180_days(self):
        complete = datetime.date.fromisoformat(self.report(REFERENCE)["scope"]["advisories_complete_to"])
        for days, expected in {180: ("pass", "pass"), 181: ("not-assessed", "incomplete")}.items():
            audit = self.report(REFERENCE, date=str(complete + datetime.timedelta(days)))
            self.assertEqual((control(audit, "SI-2")["status"], audit["verdict"]["conclusion"]), expected)

    def test_a_rule_lowered_to_a_note_earns_no_pass(self):
        files = estate("mps", rules={"mps-across-tenants": "note", "missing-security-context": "off"})
        files["acme.yaml"] = pod("acme", runAsNonRoot=False)
        self.assertEqual(self.statuses(files, "SC-4", "runAsNonRoot"), ["not-assessed", "fail"])


class Reading(ControlCase):
    def test_ids_outlast_moves_and_other_findings(self):
        files = {**estate("mps"), "spaces.yaml": SPACES}
        before = self.report(self.folder(files))["findings"]
        files["moved/acme.yaml"] = "\n\n" + files.pop("acme.yaml")
        after = self.report(self.folder({**files, "a.yaml": pod("acme").replace('"app"', '"aaa"')}))["findings"]
        self.assertEqual({each["kind"] for each in before}, {"serious", "shortfall", "remark"})
        self.assertLess(
            {(each["id"], each["object"]) for each in before}, {(each["id"], each["object"]) for each in after}
        )

    def test_exceptions_are_flagged(self):
        sound = {"approver": "security", "expires": "2099-01-01"}
        terms = [{"path": "acme.yaml", **sound}, {"path": "**", **sound}, {"object": "*", **sound}, {"tenant": "acme"}]
        exceptions = [{"rule": "mps-across-tenants", "reason": "trial", **each} for each in terms]
        flags = [each["flags"] for each in self.report(self.folder(estate("mps", exceptions=exceptions)))["exceptions"]]
        self.assertEqual(flags, [[], ["blanket scope"], ["blanket scope"], ["no approver", "no expiry"]])

    def test_pairs_are_counted_for_each_cluster(self):
        statements = self.report(REFERENCE)["verdict"]["statements"]
        enforced = [each for each in statements if "whatever they submit" in each]
        self.assertEqual([(each[:7], "in Slurm" in each) for each in enforced], [("3 pairs", False), ("5 pairs", True)])

    def test_sharing_within_one_domain_is_not_red(self):
        html = self.report(REFERENCE, "html")
        self.assertIn('<td class="trusted">Time slice</td>', html)
        self.assertNotIn('<td class="bad"', html)
        self.assertIn('<td class="bad">MPS</td>', self.report(self.folder(estate("mps")), "html").split("</figure>")[1])

    def test_no_backtick_is_printed(self):
        for form in ("html", "markdown", "csv"):
            self.assertNotIn("`", self.report(ROOT / "fixtures/demo", form), form)

    def test_the_cover_stays_text_in_the_running_header(self):
        html = self.report(self.folder(estate(audit={"organisation": 'Café "</style><b>'})), "html")
        self.assertEqual(html.count("</style>"), 1)
        self.assertRegex(html, r'@top-left \{ content: "[^"<]*Café[^"<]*"; \}')

    def test_the_spreadsheet(self):
        folder = self.folder(
            {**estate(), "=1+1.yaml": pod("acme").replace('"app"', '"é;@x"'), "-é.yaml": pod("globex")}
        )
        self.assertEqual(gpulint("report", "--format", "csv", "--output", "out.csv", cwd=folder).returncode, 0)
        data = (folder / "out.csv").read_bytes()
        self.assertTrue(data.startswith(b"\xef\xbb\xbfFramework,") and data.endswith(b"\r\n"))
        rows = list(csv.DictReader(io.StringIO(data.decode("utf-8-sig")), restkey="extra"))
        self.assertEqual(len({(row["Framework"], row["Control"]) for row in rows}), 48)
        cells = [cell for row in rows for cell in row.values()]
        self.assertFalse([cell for cell in cells if re.search(r"(^|;)\s*[=+@-]", cell)])
        found = {(row["Object"], row["File"], row["Found"]) for row in rows if row["Control"] == "runAsNonRoot"}
        self.assertIn(("Pod/acme/é;'@x", "'=1+1.yaml", '"runAsNonRoot": true,'), found)
