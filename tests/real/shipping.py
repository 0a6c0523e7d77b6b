"""What the tests of the hooks, the action and the packages share."""

import os
import shutil
import subprocess
from pathlib import Path

from support import GPULINT, ROOT

CLEAN = "apiVersion: v1\nkind: Namespace\nmetadata: {name: acme}\n"
RULE = "privileged-gpu-workload"


def faulty(name):
    return f"""\
apiVersion: v1
kind: Pod
metadata: {{name: {name}, namespace: acme}}
spec:
  containers:
    - name: main
      image: example.com/train:1
      securityContext: {{privileged: true}}
      resources: {{limits: {{nvidia.com/gpu: 1}}}}
"""


def run(*command, cwd, env=None, stdin=""):
    """Runs a command apart from the user's git settings, and with no leave to install anything."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("GIT_", "GITHUB_"))}
    isolated = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "GPULINT_INSTALL": "0"}
    return subprocess.run(
        [*map(str, command)],
        cwd=cwd,
        env={**inherited, **isolated, **{name: str(value) for name, value in (env or {}).items()}},
        input=stdin,
        capture_output=True,
        text=True,
        timeout=600,
        check=False,
    )


def succeed(*command, **options):
    done = run(*command, **options)
    assert done.returncode == 0, f"{command}:\n{done.stdout}{done.stderr}"
    return done.stdout


def git(folder, *arguments):
    return succeed("git", "-c", "user.name=test", "-c", "user.email=test@example.com", *arguments, cwd=folder)


def commit(folder):
    git(folder, "init", "--initial-branch=main")
    git(folder, "add", "--all")
    git(folder, "commit", "--message=Change")


def copy_from_project(folder, *names):
    for name in names:
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, Path(folder, name))


def prebuilt(project, cache):
    """Copies the project, and caches the binary under test as that copy's build. Returns the variables to run it with.

    They name no working compiler, so a cache miss fails at once and does not build for minutes.
    """
    copy_from_project(project, ".pre-commit-hooks.yaml", "CMakeLists.txt", "cmake", "linter", "rules", "scripts")
    env = {"GPULINT_CACHE": cache, "CXX": "false"}
    path = Path(succeed(project / "scripts/cached-binary", "--where", cwd=project, env=env).strip())
    path.parent.mkdir(parents=True)
    path.symlink_to(GPULINT)
    return env


# A project that builds in a second, for trying the scripts that build. Its program prints what it was given.
TINY_PROJECT = {
    "CMakeLists.txt": """\
cmake_minimum_required(VERSION 3.22)
project(gpulint CXX)
include(cmake/dependencies.cmake)
add_executable(gpulint linter/main.cpp)
add_executable(unit_tests rules/does-not-compile.cpp)
""",
    "cmake/dependencies.cmake": "",
    "rules/does-not-compile.cpp": "#error only the program is to be built\n",
    "linter/main.cpp": """\
#include <stdio.h>
#include <string.h>
#include <unistd.h>
int main(int count, char** arguments) {
  if (count == 2 && strcmp(arguments[1], "--version") == 0) return 0;
  char folder[4096];
  puts(getcwd(folder, sizeof folder));
  for (int index = 1; index < count; ++index) puts(arguments[index]);
  for (int letter; (letter = getchar()) != EOF;) putchar(letter);
  return 1;
}
""",
}
