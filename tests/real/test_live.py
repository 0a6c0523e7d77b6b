"""`--live` on what real servers print: the documented kubectl command, and scontrol after a change by hand."""

import re
import subprocess

import yaml
from reference_fleet import REFERENCE, reference_objects
from support import ROOT, Case, check, findings, needs_programs, write

from real.comparison import HERE, needs_control_plane, needs_slurmctld
from real.kube_objects import collection_of, make

DRIFT = "configuration-drift"
KUBERNETES = """set -euo pipefail
kubectl create -f definitions.yaml
kubectl wait --for=condition=Established crd --all
kubectl apply -f objects.yaml
kubectl create secret generic key --namespace research --from-literal=password=correct-horse
bash collect.sh
mv dump.yaml applied.yaml
kubectl taint node l40s-01 nvidia.com/gpu-
kubectl cordon l40s-02
kubectl delete validatingadmissionpolicybinding gpulint-guard-pool-training
bash collect.sh
"""
SLURM = """set -eu
show() {
  scontrol show config >"$1/config.txt"
  scontrol --all --future show node >"$1/nodes.txt"
  scontrol --all show partition >"$1/partitions.txt"
}
show "$1"
scontrol update PartitionName=two Nodes='g[1-2]'
show "$2"
"""
SLURM_CONF = """ClusterName=c
AuthType=auth/none
SelectType=select/cons_tres
GresTypes=gpu
NodeName=g[1-2] CPUs=4 Gres=gpu:a100:2
PartitionName=one Nodes=g1 AllowGroups=daemon ExclusiveUser=YES PriorityTier=5 MaxTime=36:00:00 MaxNodes=1
PartitionName=two Nodes=g2 AllowGroups=bin
"""


def definitions(objects):
    """A definition that takes anything, for each kind that Kubernetes itself lacks."""
    found = {}
    for item in objects:
        group, _, version = item["apiVersion"].rpartition("/")
        if "." not in group or group.endswith(".k8s.io"):
            continue
        plural = collection_of(item).rpartition("/")[2]
        schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
        spec = {
            "group": group,
            "names": {"kind": item["kind"], "plural": plural},
            "scope": "Namespaced" if "namespace" in item["metadata"] else "Cluster",
            "versions": [{"name": version, "served": True, "storage": True, "schema": schema}],
        }
        found[plural] = make("CustomResourceDefinition", f"{plural}.{group}", spec=spec)
    return [each | {"apiVersion": "apiextensions.k8s.io/v1"} for each in found.values()]


def drifts(output):
    return {each["object"]: each["severity"] for each in findings(output, DRIFT)}


@needs_control_plane
@needs_programs("kubectl")
class Kubernetes(Case):
    def test_the_documented_command_collects_all_and_shows_only_real_drift(self):
        command = re.search(r"```sh\n(kubectl get .*?)```", (ROOT / "docs/live.md").read_text(), re.DOTALL)[1]
        objects = reference_objects()
        spaces = sorted({each["metadata"].get("namespace") for each in objects} - {None})
        objects.sort(key=lambda each: each["kind"] != "Namespace")
        folder = self.folder(
            {
                "collect.sh": command,
                "definitions.yaml": yaml.safe_dump_all(definitions(objects)),
                "objects.yaml": yaml.safe_dump_all([*(make("Namespace", name) for name in spaces), *objects]),
            }
        )
        script = ["env", f"HOME={folder}", "bash", "-c", KUBERNETES]
        done = subprocess.run(
            [HERE / "with-control-plane", *script], cwd=folder, capture_output=True, text=True, check=False
        )
        self.assertEqual(done.returncode, 0, done.stderr)

        text = (folder / "applied.yaml").read_text()
        dumped = set(re.findall(r"^  kind: (\w+)$", text, re.MULTILINE))
        self.assertLessEqual({each["kind"] for each in objects}, dumped)
        self.assertNotIn("Secret", dumped)
        output = check(REFERENCE, "--live", folder / "applied.yaml")
        self.assertEqual((output["findings"], output["skipped"], output["problems"]), ([], [], []))
        self.assertEqual(
            drifts(check(REFERENCE, "--live", folder / "dump.yaml")),
            {"Node/l40s-01": "warning", "ValidatingAdmissionPolicyBinding/gpulint-guard-pool-training": "error"},
        )


@needs_slurmctld
class Slurm(Case):
    def test_scontrol_shows_no_drift_until_a_partition_is_changed(self):
        site, before, after = self.folder(), self.folder(), self.folder()
        write(site, {"slurm.conf": SLURM_CONF, "gres.conf": "Name=gpu Type=a100 File=/dev/nvidia[0-1]\n"})
        command = [HERE / "with-slurmctld", site, "bash", "-c", SLURM, "bash", before, after]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stderr)
        write(site, {"slurm.conf": "SlurmctldHost=ctl\n" + SLURM_CONF})
        self.assertEqual(drifts(check(site, "--live", before)), {})
        self.assertEqual(list(drifts(check(site, "--live", after))), ["Partition/two"])
