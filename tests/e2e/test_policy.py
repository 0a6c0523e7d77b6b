"""The policy's exceptions and custom rules."""

from small_cluster import on_one_gpu, pod, slurm
from support import POLICY, Case, check, findings, model, objects

MPS = "mps-across-tenants"


class Settings(Case):
    def test_a_misspelt_admission_plugin_is_a_problem_in_a_list_or_alone(self):
        for written in ("[PodNodeSelectr]", "PodNodeSelectr"):
            with self.subTest(written):
                output = check(self.folder({"pod.yaml": pod("acme"), POLICY: f"admission: {written}\n"}))
                self.assertEqual(output["status"], 2)
                self.assertIn("did you mean `PodNodeSelector`", output["problems"][0]["message"])

    def test_the_case_of_an_account_pattern_does_not_count(self):
        for pattern in ("Acme-*", "/Acme-.*/", r"/\D+-ML/"):
            with self.subTest(pattern):
                policy = f"tenants: {{acme: {{accounts: ['{pattern}']}}}}\n"
                folder = self.folder({**slurm("gpu Nodes=ALL AllowAccounts=Acme-ml,bio"), POLICY: policy})
                [cluster] = model(folder)["clusters"]
                self.assertEqual([each["name"] for each in cluster["tenants"]], ["acme", "bio"])


class Exceptions(Case):
    def run_with(self, exception, *arguments):
        files = {**on_one_gpu("globex"), "teams/acme/app.yaml": pod("acme")}
        policy = f"exceptions:\n- {{rule: {MPS}, reason: migration, {exception}}}\n"
        return check(self.folder({**files, POLICY: policy}), *arguments)

    def test_each_scope_leaves_the_neighbour_reported(self):
        for scope in ("object: Pod/acme/app", "tenant: acme", "path: teams/**"):
            with self.subTest(scope):
                output = self.run_with(scope)
                self.assertEqual(objects(output, MPS), ["Pod/globex/app"])
                self.assertEqual([each["reason"] for each in output["suppressed"]], ["migration"])

    def test_an_expired_one_is_stale_and_suppresses_nothing(self):
        for date, reported, stale in (("2027-02-28", 1, 0), ("2027-03-02", 2, 1)):
            output = self.run_with("tenant: acme, expires: 2027-03-01", "--date", date)
            self.assertEqual((len(findings(output, MPS)), len(findings(output, "stale-exception"))), (reported, stale))

    def test_one_that_matches_nothing_is_stale(self):
        [stale] = findings(self.run_with("object: Pod/acme/gone"), "stale-exception")
        self.assertEqual((stale["severity"], stale["location"]["file"], stale["location"]["line"]), ("note", POLICY, 2))

    def test_a_date_that_does_not_exist_is_a_problem(self):
        self.assertEqual(self.run_with("tenant: acme, expires: 2027-02-30")["status"], 2)

    def test_they_can_be_turned_off(self):
        self.assertEqual(len(findings(self.run_with("tenant: acme", "--no-exceptions"), MPS)), 2)

    def test_a_baseline_does_not_outlive_the_exception(self):
        policy = f"exceptions: [{{rule: {MPS}, tenant: acme, reason: migration, expires: 2027-03-01}}]\n"
        folder = self.folder({**on_one_gpu("acme", "globex"), POLICY: policy})
        check(folder, "--write-baseline", "base.json", "--date", "2027-01-01")
        output = check(folder, "--baseline", "base.json", "--date", "2027-04-01")
        self.assertEqual(objects(output, MPS), ["Pod/acme/app"])


class CustomRules(Case):
    def run_with(self, rule, more=""):
        files = {**on_one_gpu("acme", "globex"), **slurm("gpu Nodes=ALL AllowAccounts=physics")}
        return check(self.folder({**files, POLICY: f"custom-rules:\n- {{id: ours, message: No, {rule}}}\n{more}"}))

    def test_conditions(self):
        for rule, expected in (
            ("forbid: {mechanism: mps}", ["Pod/acme/app", "Pod/globex/app"]),
            ("where: {tenant: acme}, require: {image: registry.example.com/*}", ["Pod/acme/app"]),
            ("where: {kind: Pod}, require: {image: [other/*, example.com/*]}", []),
            ("where: {namespace: /glo.*/}, require: {'label:team': '*'}", ["Pod/globex/app"]),
            ("where: {tenant: physics}, forbid: {tier: process}", ["Partition/physics/gpu"]),
        ):
            with self.subTest(rule):
                output = self.run_with(rule)
                self.assertEqual((output["problems"], objects(output, "custom/ours")), ([], expected))

    def test_an_exception_covers_it(self):
        output = self.run_with("forbid: {mechanism: mps}", "exceptions: [{rule: custom/ours, tenant: acme, reason: r}]")
        self.assertEqual(objects(output, "custom/ours"), ["Pod/globex/app"])

    def test_a_mistake_is_a_problem_with_the_nearest_spelling(self):
        for rule, nearest in (
            ("forbid: {mechansim: mps}", "mechanism"),
            ("forbid: {mechanism: timeslicing}", "time-slicing"),
        ):
            with self.subTest(rule):
                output = self.run_with(rule)
                self.assertEqual(output["status"], 2)
                self.assertIn(nearest, output["problems"][0]["message"])
