"""What the end-to-end tests share: the binary under test, scratch folders and the optional reference material."""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"
GPULINT = str(Path(os.environ.get("GPULINT", ROOT / "build" / "gpulint")).resolve())
POLICY = ".gpulint.yaml"


def built_tool(name):
    """A program of tests/tools: beside the binary under test, or where the variable of its name in capitals says."""
    return Path(os.environ.get(name.upper(), Path(GPULINT).with_name(name))).resolve()


def gpulint(*arguments, cwd=ROOT, stdin="", env=None):
    return subprocess.run(
        [GPULINT, *map(str, arguments)],
        cwd=cwd,
        input=stdin,
        env=None if env is None else {**os.environ, **env},
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )


def check(folder, *arguments, **options):
    """The JSON of `gpulint check` run in the folder, with its exit status under "status"."""
    done = gpulint("check", "--format", "json", *arguments, cwd=folder, **options)
    assert done.returncode in (0, 1, 2) and done.stdout, done.stderr
    return {**json.loads(done.stdout), "status": done.returncode}


def model(folder, *arguments):
    return json.loads(gpulint("model", "--format", "json", *arguments, cwd=folder).stdout)


def findings(output, rule):
    return [finding for finding in output["findings"] if finding["rule"] == rule]


def objects(output, rule):
    return sorted(finding["object"] for finding in findings(output, rule))


def snapshot(folder):
    """What the folder holds, to show that a command changed nothing."""
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*") if path.is_file()}


def write(folder, files):
    for name, content in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())


def with_path(folder):
    return {"PATH": f"{folder}:{os.environ['PATH']}"}


def needs_programs(*names):
    missing = [name for name in names if shutil.which(name) is None]
    return unittest.skipIf(missing, f"not installed: {', '.join(missing)}")


def needs_shared(path):
    return unittest.skipUnless((SHARED / path).exists(), f"../shared/{path} is absent")


class Case(unittest.TestCase):
    maxDiff = None

    def folder(self, files=None):
        """A scratch folder that holds these files, and goes when the test ends."""
        path = Path(tempfile.mkdtemp()).resolve()
        self.addCleanup(shutil.rmtree, path, ignore_errors=True)
        write(path, files or {})
        return path

    def programs(self, commands):
        """A scratch folder of programs, each given as shell commands."""
        folder = self.folder({name: f"#!/bin/sh\n{command}\n" for name, command in commands.items()})
        for program in folder.iterdir():
            program.chmod(0o755)
        return folder
