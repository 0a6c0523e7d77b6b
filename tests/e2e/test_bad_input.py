"""Input that cannot be read is refused with its cause, and the rest is still checked."""

import json
import os
import random
import shutil
import subprocess
import unittest

from small_cluster import yaml_pod
from support import GPULINT, ROOT, Case, check, findings, gpulint

HEAD = "apiVersion: v1\nkind: Pod\nmetadata: {name: bad, namespace: acme}\nnvidia.com/gpu: 1\n"
JSON_HEAD = '{"apiVersion": "v1", "kind": "Pod", "nvidia.com/gpu": 1, "a": '
GOOD = yaml_pod(context="", name="good")
SLURM = "ClusterName=c\nSlurmctldHost=head\nGresTypes=gpu\nPartitionName=all Nodes=ALL\n"
NODE = "NodeName=n1 Gres=gpu:1\n"
# A sanitizer reserves terabytes of address space.
CAP = "" if os.environ.get("GPULINT_SANITIZE") else "ulimit -v 2000000 && "


def run_capped(folder, *arguments, command=(GPULINT,), **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "stdin": subprocess.DEVNULL} | options
    shell = ["sh", "-c", CAP + 'exec "$@"', "sh", *command, "check", "--threads", "2", *arguments]
    return subprocess.run(shell, cwd=folder, text=True, timeout=300, check=False, **options)


class BadInput(Case):
    def beside_a_good_file(self, files=None):
        return self.folder({"good.yaml": GOOD} | (files or {}))

    def assert_listed(self, folder, section, file, cause, *arguments, **options):
        done = run_capped(folder, "--format", "json", *arguments, **options)
        self.assertEqual(done.returncode, 2 if section == "problems" else 1, done.stderr + done.stdout[:2000])
        output = json.loads(done.stdout)
        self.assertIn(cause, " ".join(each["message"] for each in output[section] if each["file"].endswith(file)))
        self.assertIn("Pod/acme/good", [each["object"] for each in findings(output, "missing-security-context")])

    def assert_refused(self, files, cause, file=""):
        self.assert_listed(self.beside_a_good_file(files), "problems", file or next(iter(files)), cause)


class Limits(BadInput):
    def test_file_size(self):
        folder = self.beside_a_good_file({"big.yaml": HEAD})
        os.truncate(folder / "big.yaml", 2**30 + 1)
        self.assert_listed(folder, "problems", "big.yaml", "1 GiB")

    def test_document_size(self):
        self.assert_refused({"a.yaml": HEAD + "a: " + "x" * 2**23}, "8 MiB")
        self.assert_refused({"a.json": JSON_HEAD + '"' + "x" * 2**23 + '"}'}, "8 MiB")

    def test_list_items_count_singly(self):
        item = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "data": {"a": "x" * 2**20}}
        items = [item] * 9
        dump = {"apiVersion": "v1", "kind": "List", "items": items}
        self.assertEqual(check(self.folder({"a.json": json.dumps(dump)}))["problems"], [])
        items.append(item | {"data": {"a": "x" * 2**23}})
        self.assert_refused({"a.json": json.dumps(dump)}, "8 MiB")

    def test_nesting(self):
        for text in ("a: " + "[" * 201 + "]" * 201, "a:\n" + "- " * 100_000, "a: " + "[" * 5_000_000):
            with self.subTest(text=text[:10], size=len(text)):
                self.assert_refused({"a.yaml": HEAD + text}, "nesting limit of 200")
        self.assert_refused({"a.json": JSON_HEAD + "[" * 100_000 + "]" * 100_000 + "}"}, "nesting limit of 200")

    def test_nodes(self):
        levels = "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(11))
        self.assert_refused({"a.yaml": HEAD + "a0: &a0 [x]\n" + levels}, "1,000,000 nodes")
        self.assert_refused({"a.yaml": HEAD + "a: [" + "1," * 3_000_000 + "1]"}, "1,000,000 nodes")
        self.assert_refused({"a.json": JSON_HEAD + "[" + "1," * 1_000_000 + "1]}"}, "1,000,000 nodes")

    def test_a_long_text_behind_many_aliases(self):
        self.assert_refused({"a.yaml": HEAD + f"a: &a {'x' * 100_000}\nb: [{'*a,' * 100_000}]"}, "8 MiB")

    def test_a_patch_that_doubles_its_target(self):
        operations = [{"op": "copy", "from": "/spec", "path": f"/spec/copy{n}"} for n in range(40)]
        patch = {"target": {"kind": "Pod"}, "patch": json.dumps(operations)}
        kustomization = json.dumps({"resources": ["pod.yaml"], "patches": [patch]})
        files = {"app/kustomization.yaml": kustomization, "app/pod.yaml": GOOD.replace("good", "bad")}
        self.assert_refused(files, "limit")

    def test_include_depth_in_slurm(self):
        def chain(depth):
            files = {f"{n}.conf": f"Include {n + 1}.conf\n" for n in range(1, depth)}
            return files | {"slurm.conf": SLURM + "Include 1.conf\n", f"{depth}.conf": NODE}

        self.assertEqual(check(self.folder(chain(30)))["problems"], [])
        self.assert_refused(chain(34), "include depth limit of 32", ".conf")

    def test_include_depth_in_kustomize(self):
        def chain(depth):
            files = {f"k{n}/kustomization.yaml": f"resources: [../k{n + 1}]\n" for n in range(depth)}
            return files | {f"k{depth}/kustomization.yaml": "resources: []\n"}

        self.assertEqual(check(self.folder(chain(30)))["problems"], [])
        self.assert_refused(chain(34), "include depth limit of 32", "kustomization.yaml")

    def test_includes_that_multiply(self):
        files = {f"{n}.conf": f"Include {n + 1}.conf\n" * 2 for n in range(1, 30)}
        files |= {"slurm.conf": SLURM + NODE + "Include 1.conf\n", "30.conf": "MaxJobCount=1\n"}
        self.assert_refused(files, "50,000 includes", ".conf")

    def test_hosts(self):
        self.assertEqual(check(self.folder({"slurm.conf": SLURM + "NodeName=n[1-65536] Gres=gpu:1"}))["problems"], [])
        self.assert_refused({"slurm.conf": SLURM + "NodeName=a[1-9999]b[1-9999]c[1-9999] Gres=gpu:1"}, "65,536 hosts")
        lines = "".join(f"NodeName=r{rack}n[1-40000] Gres=gpu:1\n" for rack in range(2000))
        self.assert_refused({"slurm.conf": SLURM + lines}, "65,536 hosts")
        self.assert_refused({"slurm.conf": SLURM + "NodeName=n[1-30000] Gres=gpu:1\n" * 1000}, "65,536 hosts")


class OddFiles(BadInput):
    def test_a_missing_file(self):
        done = gpulint("check", "absent.yaml", cwd=self.folder())
        self.assertEqual(done.returncode, 2)
        self.assertIn("absent.yaml", done.stdout + done.stderr)

    def test_an_unreadable_file_and_folder(self):
        folder = self.beside_a_good_file({"secret.yaml": GOOD, "closed/a.yaml": GOOD})
        options = {}
        if os.geteuid() == 0:
            # Permissions do not stop root, and another user may not reach the build folder.
            home = self.folder()
            home.chmod(0o755)
            folder.chmod(0o755)
            options = {"user": 65534, "command": [shutil.copy(GPULINT, home)]}
        for name in ("secret.yaml", "closed"):
            (folder / name).chmod(0)
            self.addCleanup((folder / name).chmod, 0o700)
            self.assert_listed(folder, "problems", name, "Permission denied", **options)

    def test_a_link_to_itself(self):
        folder = self.beside_a_good_file()
        (folder / "loop.yaml").symlink_to("loop.yaml")
        self.assert_listed(folder, "skipped", "loop.yaml", "loops")
        self.assert_listed(folder, "problems", "loop.yaml", "symbolic links", "good.yaml", "loop.yaml")

    def test_a_link_to_a_parent_folder_reads_nothing_twice(self):
        folder = self.beside_a_good_file({"below/note.txt": ""})
        expected = check(folder)
        (folder / "below/up").symlink_to("..")
        self.assertEqual(check(folder), expected)

    def test_a_named_pipe_is_never_waited_for(self):
        folder = self.beside_a_good_file()
        os.mkfifo(folder / "pipe.yaml")
        self.assert_listed(folder, "skipped", "pipe.yaml", "named pipe")
        self.assert_listed(folder, "problems", "pipe.yaml", "named pipe", "good.yaml", "pipe.yaml")

    def test_a_named_pipe_as_an_include(self):
        folder = self.beside_a_good_file({"slurm.conf": SLURM + NODE + "Include pipe\n"})
        os.mkfifo(folder / "pipe")
        done = run_capped(folder)
        self.assertIn(done.returncode, (1, 2))
        self.assertIn("pipe", done.stdout + done.stderr)

    def test_binary_files(self):
        noise = random.Random(0).randbytes(100_000)
        folder = self.beside_a_good_file({"weights.yaml": noise, "weights": noise})
        unrelated = check(folder)
        self.assertEqual((unrelated["problems"], unrelated["skipped"]), ([], []))
        self.assert_listed(folder, "problems", "weights.yaml", "binary", "good.yaml", "weights.yaml")
        self.assert_refused({"a.yaml": HEAD.encode() + noise}, "binary")
        self.assert_refused({"slurm.conf": noise}, "binary")

    def test_empty_files(self):
        output = check(self.folder({"a.yaml": "", "b.json": "", "c.yaml": "---\n# nothing\n"}), "a.yaml", ".")
        self.assertEqual((output["status"], output["problems"]), (0, []))


class OddOutputs(BadInput):
    def test_a_closed_pipe_keeps_the_exit_status_and_says_nothing(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        done = run_capped(ROOT / "fixtures/ten-faults", stdout=writer)
        self.assertEqual((done.returncode, done.stderr), (1, ""))

    @unittest.skipUnless(os.path.exists("/dev/full"), "/dev/full is absent")
    def test_a_full_disk_is_an_error(self):
        folder = self.beside_a_good_file()
        with open("/dev/full", "w") as full:
            runs = [run_capped(folder, stdout=full)]
        runs += [run_capped(folder, "--format", "sarif=/dev/full"), run_capped(folder, "--write-baseline", "/dev/full")]
        for done in runs:
            with self.subTest(arguments=done.args[-2:]):
                self.assertEqual(done.returncode, 2)
                self.assertIn("No space left", done.stderr)
