"""The acceptance runner must fail a case that is mistaken, or that tests nothing."""

import subprocess
import sys

from small_cluster import on_one_gpu
from support import GPULINT, ROOT, Case

FILES = "".join(f"-- {name} --\n{text}" for name, text in on_one_gpu("acme", "globex").items())
WANT = "want: mps-across-tenants\n"
CUSTOM = "-- .gpulint.yaml --\ncustom-rules: [{id: no-mps, forbid: {mechanism: mps}}]\n"

SOUND = [
    WANT,
    "Run:ai and key: value may open a sentence.\n\n" + WANT,
    "want: custom/no-mps\n" + CUSTOM,
    "examined: invalid-gpu-request Pod/acme/app\n",
    "modelled: workload Pod/acme/app mechanisms=mps tenant=acme infrastructure=false\n",
    "modelled: cluster * tenants=globex,acme\n",
    "modelled: offer nvidia.com/gpu pool=n1 count=16\n",
    "read: gpu_workloads=2\n",
    "args: --fail-on never --date=2027-01-01 .\nexamined: mps-across-tenants Pod/acme/app\nmodelled: tenant acme\n",
]
# Each head, and what the runner must say of it.
FAULTY = {
    "nevr: mps-across-tenants\n" + WANT: "not a directive: nevr",
    "Never: mps-across-tenants\n" + WANT: "not a directive: Never",
    "never:mps-across-tenants\n" + WANT: "not a directive: never:mps",
    WANT + "expect: silence\n": "not a directive: expect",
    WANT + "never: mps-across-tenant\n": "there is no rule mps-across-tenant",
    WANT + "only: mps-across-tenants missing-alerts\n": "there is no rule missing-alerts",
    WANT + "never: custom/no-mig\n" + CUSTOM: "there is no rule custom/no-mig",
    WANT + "never: taint-bypass tenant=acme\n": "unknown condition tenant=acme",
    WANT + "never: taint-bypass severity=eror\n": "unknown condition severity=eror",
    WANT + "never: taint-bypass count=1\n": "unknown condition count=1",
    WANT + "never: taint-bypass at=pod.yaml\n": "the case has no file pod.yaml",
    WANT + "never: taint-bypass cites=pods.yaml~initech\n": "pods.yaml does not hold 'initech'",
    "modelled: workload Pod/acme/app pool=\n": "unknown condition pool=",
    "never: taint-bypass\n": "an empty report would pass",
    "read: clusters=0\n": "an empty report would pass",
    "examined: invalid-gpu-request Pod/initech/app\n": "but got: Pod/acme/app, Pod/globex/app",
    "unjudged: invalid-gpu-request Pod/acme/app\n": "but got: nothing",
    "modelled: workload Pod/acme/app mechanisms=mps,whole\n": "but got: [{'mechanisms': ['mps']}]",
    "modelled: cluster * tenants=acme\n": "but got: [{'tenants': ['acme', 'globex']}]",
    "read: gpu_workloads=3\n": "read: gpu_workloads=3, but got",
}


class Runner(Case):
    def run_cases(self, heads):
        folder = self.folder({f"cases/{index}.case": head + FILES for index, head in enumerate(heads)})
        command = [sys.executable, ROOT / "tests/acceptance/run", GPULINT, folder]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    def test_sound_cases_pass(self):
        done = self.run_cases(SOUND)
        self.assertEqual((done.returncode, done.stdout), (0, f"{len(SOUND)} passed, 0 failed\n"))

    def test_each_faulty_case_fails_and_says_why(self):
        done = self.run_cases(FAULTY)
        self.assertEqual(done.returncode, 1)
        said = dict(each.split("\n", 1) for each in done.stdout.split("FAIL cases/")[1:])
        for index, (head, reason) in enumerate(FAULTY.items()):
            with self.subTest(head):
                self.assertIn(reason, said.get(str(index), ""))
