"""Other people's repositories, kept outside this one: all are read, and NVIDIA's own charts are judged rightly."""

import json
from functools import cache

from jsonschema import Draft4Validator
from support import SHARED, Case, check, findings, gpulint, needs_shared

CORPUS = SHARED / "corpus"
CHARTS = ("NVIDIA__gpu-operator", "NVIDIA__k8s-device-plugin")
SHARING_RULES = {"default": None, "mps": "mps-across-tenants", "time-slicing": "time-slicing-across-tenants"}

DEPLOYMENT = """\
apiVersion: apps/v1
kind: Deployment
metadata: {name: server, namespace: TENANT}
spec:
  selector: {matchLabels: {app: server}}
  template:
    metadata: {labels: {app: server}}
    spec:
      securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: main
          image: registry.example.com/server:1.0
          resources: {limits: {nvidia.com/gpu: 1}}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
"""


@cache
def sarif_validator():
    return Draft4Validator(json.loads((CORPUS / "sarif" / "sarif-schema-2.1.0.json").read_text(encoding="utf-8")))


@needs_shared("corpus/sarif")
class EveryRepository(Case):
    def assert_all_give_valid_sarif(self, scheduler):
        folders = sorted(path for path in (CORPUS / scheduler).iterdir() if path.is_dir())
        self.assertTrue(folders)
        for folder in folders:
            with self.subTest(folder.name):
                done = gpulint("check", "--format", "sarif", cwd=folder)
                self.assertIn(done.returncode, (0, 1, 2), done.stderr)
                errors = sarif_validator().iter_errors(json.loads(done.stdout))
                self.assertEqual([f"{error.json_path}: {error.message[:200]}" for error in errors], [])

    @needs_shared("corpus/kubernetes")
    def test_kubernetes(self):
        self.assert_all_give_valid_sarif("kubernetes")

    @needs_shared("corpus/slurm")
    def test_slurm(self):
        self.assert_all_give_valid_sarif("slurm")


@needs_shared("corpus/kubernetes")
class RenderedCharts(Case):
    def renders(self):
        for chart in CHARTS:
            for values in SHARING_RULES:
                yield chart, values, (CORPUS / "kubernetes" / chart / values / "rendered.yaml").read_bytes()

    def test_each_passes_alone(self):
        for chart, values, text in self.renders():
            with self.subTest(chart=chart, values=values):
                done = gpulint("check", "rendered.yaml", cwd=self.folder({"rendered.yaml": text}))
                self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def test_two_tenants_meet_exactly_where_the_chart_shares_gpus(self):
        tenants = {f"{name}.yaml": DEPLOYMENT.replace("TENANT", name) for name in ("acme", "globex")}
        for chart, values, text in self.renders():
            with self.subTest(chart=chart, values=values):
                output = check(self.folder({"rendered.yaml": text, **tenants}))
                rule = SHARING_RULES[values]
                serious = [(each["rule"], each["object"]) for each in output["findings"] if each["severity"] != "note"]
                expected = [(rule, "Deployment/acme/server"), (rule, "Deployment/globex/server")] if rule else []
                self.assertCountEqual(serious, expected)
                for finding in findings(output, rule):
                    self.assertEqual((finding["tenants"], finding["confidence"]), (["acme", "globex"], "likely"))
                    self.assertIn("rendered.yaml", [place["file"] for place in finding["related"]])
