"""Prometheus itself runs the output of `gpulint alerts`: each alert fires when it should, and only then."""

import json
import subprocess

from small_cluster import HOSTILE, node, pod, slurm, stack, with_hostile_names
from support import Case, gpulint, needs_programs, write

ALERTS = ("GpuResourceRuledOut", "GpuBusyWithoutPod", "GpuSharedAcrossDomains", "GpuContention", "GpuXidFault")
FLEET = {
    "stack.yaml": stack(),
    "nodes.yaml": node("whole.1") + node("shared.1", "mps"),
    "pods.yaml": "".join(map(pod, ("acme", "train", "vision", "speech"))),
    ".gpulint.yaml": """tenants:
  acme: {namespaces: [acme, acme-dev], class: serving}
  train: {namespaces: [train], class: training}
  vision: {namespaces: [vision], domain: corp}
  speech: {namespaces: [speech], domain: corp}
""",
}


def series(name, values, **labels):
    inside = ",".join(f"{key}={json.dumps(value)}" for key, value in labels.items())
    return {"series": f"{name}{{{inside}}}", "values": values if isinstance(values, str) else f"{values}+0x60"}


def limit(space, resource, on="whole.1", running=1):
    labels = {"namespace": space, "pod": "app", "uid": f"{space}-{resource}-{on}"}
    return [
        series("kube_pod_container_resource_limits", 1, **labels, container="main", node=on, resource=resource),
        series("kube_pod_status_phase", running, **labels, phase="Running"),
        series("kube_pod_status_phase", 1 - running, **labels, phase="Succeeded"),
    ]


@needs_programs("promtool")
class Scrape(Case):
    """As a ServiceMonitor scrapes by default: the exporter's own pod labels win, and the workload's are renamed."""

    prefix = "exported_"
    host = "Hostname"

    def gpu(self, *spaces, busy=0, xid=0, instance=None, held=1024):
        """DCGM Exporter's series for one GPU or MIG instance, with a pod from each namespace."""
        device = {"UUID": "GPU-1", "gpu": "0", self.host: "n1", "namespace": "gpu-operator"}
        device["pod"] = "nvidia-dcgm-exporter-x7k2p"
        if instance:
            device |= {"GPU_I_ID": instance, "GPU_I_PROFILE": "1g.10gb"}
        holders = [{f"{self.prefix}namespace": each, f"{self.prefix}pod": f"p{i}"} for i, each in enumerate(spaces)]
        activity = ("DCGM_FI_PROF_GR_ENGINE_ACTIVE", busy / 100) if instance else ("DCGM_FI_DEV_GPU_UTIL", busy)
        return [
            series(name, values, **(device | holder))
            for name, values in (activity, ("DCGM_FI_DEV_FB_USED", held), ("DCGM_FI_DEV_XID_ERRORS", xid))
            for holder in holders or [{}]
        ]

    def promtool(self, files, **case):
        folder = self.folder(files)
        rules = gpulint("alerts", "--format", "rules", cwd=folder).stdout
        tests = {"rule_files": ["rules.yaml"], "evaluation_interval": "1m", "tests": [{"interval": "1m", **case}]}
        write(folder, {"rules.yaml": rules, "tests.yaml": json.dumps(tests)})
        for command in (["check", "rules", "--lint-fatal", "rules.yaml"], ["test", "rules", "tests.yaml"]):
            done = subprocess.run(["promtool", *command], cwd=folder, capture_output=True, text=True, check=False)
            self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def expect(self, inputs, at="40m", files=FLEET, **firing):
        """Exactly these alerts fire, each for exactly these tenants; "" is an alert that names none."""
        self.assertLessEqual(set(firing), set(ALERTS))
        samples = [
            {"labels": series("", 0, alertname=name, **({"tenant": tenant} if tenant else {}))["series"], "value": 1}
            for name, tenants in firing.items()
            for tenant in tenants
        ]
        query = 'group by (alertname, tenant) (ALERTS{alertstate="firing"})'
        self.promtool(
            files, input_series=inputs, promql_expr_test=[{"expr": query, "eval_time": at, "exp_samples": samples}]
        )


class Alerts(Scrape):
    def test_a_busy_gpu_of_one_pod_and_an_idle_one_are_quiet(self):
        self.expect(self.gpu("acme", busy=100) + limit("acme", "nvidia_com_gpu"))
        self.expect(self.gpu())

    def test_resources_that_a_class_rules_out(self):
        inputs = limit("acme-dev", "nvidia_com_gpu_shared") + limit("train", "nvidia_com_mig_1g_10gb")
        self.expect(inputs, GpuResourceRuledOut=["acme", "train"])

    def test_a_plain_resource_name_is_judged_by_its_node(self):
        self.expect(limit("acme", "nvidia_com_gpu", on="shared.1"), GpuResourceRuledOut=["acme"])
        self.expect(limit("acme", "nvidia_com_gpu", on="shared-1"))

    def test_allowed_resources_and_finished_pods_are_quiet(self):
        allowed = limit("acme", "nvidia_com_mig_1g_10gb") + limit("vision", "nvidia_com_gpu_shared")
        self.expect(allowed + limit("train", "memory") + limit("train", "nvidia_com_gpu_shared", running=0))

    def test_work_without_a_pod(self):
        self.expect(self.gpu(busy=60), GpuBusyWithoutPod=[""])
        self.expect(self.gpu(busy=60), at="5m")
        self.expect(self.gpu("acme", instance="1") + self.gpu(busy=60, instance="2"), GpuBusyWithoutPod=[""])
        self.expect(self.gpu("kube-system", busy=60))

    def test_two_domains_on_one_gpu(self):
        self.expect(self.gpu("acme", "vision"), GpuSharedAcrossDomains=["acme", "vision"])
        self.expect(self.gpu("acme", "vision", instance="1"), GpuSharedAcrossDomains=["acme", "vision"])

    def test_an_unknown_namespace_is_a_domain_of_its_own_even_if_named_like_one(self):
        self.expect(self.gpu("vision", "corp"), GpuSharedAcrossDomains=["corp", "vision"])

    def test_one_domain_infrastructure_and_separate_instances_are_quiet(self):
        self.expect(self.gpu("vision", "speech", "kube-system"))
        self.expect(self.gpu("acme", instance="1", busy=95) + self.gpu("vision", instance="2", busy=95))

    def test_contention(self):
        self.expect(self.gpu("vision", "speech", busy=95), GpuContention=["speech", "vision"])
        self.expect(self.gpu("vision", "speech", busy=80))

    def test_a_fault_goes_to_whoever_held_the_gpu(self):
        fault = "0+0x30 79+0x30"
        self.expect(self.gpu("vision", "speech", xid=fault), GpuXidFault=["speech", "vision"])
        self.expect(self.gpu("acme", xid=fault, held="1024+0x30 stale"), GpuXidFault=["acme"])
        self.expect(self.gpu(xid=fault), GpuXidFault=[""])
        self.expect(self.gpu("acme", xid=fault), at="25m")
        self.expect(self.gpu("acme", xid=fault), at="55m")

    def test_the_summary_names_the_fault(self):
        labels = {"UUID": "GPU-1", self.host: "n1", "tenant": "acme", "severity": "warning"}
        summary = {"summary": "GPU GPU-1 on n1 reported XID 79, which affects acme"}
        alerts = [{"exp_labels": labels, "exp_annotations": summary}]
        self.promtool(
            FLEET,
            input_series=self.gpu("acme", xid="0+0x30 79+0x30"),
            alert_rule_test=[{"eval_time": "35m", "alertname": "GpuXidFault", "exp_alerts": alerts}],
        )

    def test_hostile_names_stay_label_values(self):
        files = {**with_hostile_names(), ".gpulint.yaml": json.dumps({"tenants": {HOSTILE: {"class": "serving"}}})}
        self.expect(limit("acme", "nvidia_com_gpu", on="n1"), files=files, GpuResourceRuledOut=[HOSTILE])

    def test_slurm_gets_faults_only(self):
        files = slurm("p Nodes=ALL AllowAccounts=physics")
        self.expect(self.gpu(busy=100, xid="0+0x30 48+0x30"), files=files, GpuXidFault=[""])


class WithHonorLabels(Scrape):
    """The workload's labels keep their names, and the host label is spelt as in newer exporters."""

    prefix = ""
    host = "hostname"

    def test_the_exporters_own_pod_holds_no_gpu(self):
        self.expect(self.gpu(busy=60), GpuBusyWithoutPod=[""])
        self.expect(self.gpu("acme", busy=100))

    def test_pods_are_traced_to_their_tenants(self):
        both = ["acme", "vision"]
        inputs = self.gpu(*both, busy=95, xid="0+0x30 79+0x30")
        self.expect(inputs, GpuSharedAcrossDomains=both, GpuContention=both, GpuXidFault=both)
        self.expect(self.gpu("vision", "speech"))
