"""Runs one unittest file for CTest. Names each skipped test, and exits with 77 if nothing else ran."""

import sys
import unittest
from pathlib import Path

ALL_SKIPPED = 77


class Result(unittest.TextTestResult):
    passed = 0

    def addSuccess(self, test):
        super().addSuccess(test)
        self.passed += 1

    def addSubTest(self, test, subtest, err):
        super().addSubTest(test, subtest, err)
        self.passed += err is None


def main(path):
    # As under `python -m unittest PATH`, modules can be named from the working folder.
    sys.path.append(str(Path.cwd()))
    suite = unittest.defaultTestLoader.discover(str(path.parent), pattern=path.name)
    result = unittest.TextTestRunner(resultclass=Result, verbosity=2).run(suite)
    for test, reason in result.skipped:
        print(f"SKIPPED {test.id()}: {reason}")
    if not result.wasSuccessful():
        return 1
    if result.passed:
        return 0
    return ALL_SKIPPED if result.skipped else f"{path} has no tests"


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
