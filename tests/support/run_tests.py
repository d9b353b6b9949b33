"""Usage: run_tests.py FOLDER [PATTERN...]

Runs the folder's test_*.py, or the tests whose names match, and ends with the counts that ci/test adds up.
If SKIP_BECAUSE gives a reason, it only counts them.
"""

import os
import sys
import unittest
from pathlib import Path


def main(folder: Path, patterns: list[str]) -> int:
    loader = unittest.TestLoader()
    loader.testNamePatterns = [f"*{pattern}*" for pattern in patterns] or None
    tests = loader.discover(str(folder))
    if os.environ.get("SKIP_BECAUSE") and not loader.errors:
        print(f"NOT RUN: {folder}, since {os.environ['SKIP_BECAUSE']}")
        print(f"{folder.name}: 0 passed, 0 failed, {tests.countTestCases()} skipped")
        return 0
    result = unittest.TextTestRunner(sys.stdout, verbosity=2).run(tests)
    # A test that fails in several subtests counts once.
    failed = {getattr(test, "test_case", test).id() for test, _ in result.failures + result.errors}
    passed = max(0, result.testsRun - len(failed) - len(result.skipped))
    print(f"{folder.name}: {passed} passed, {len(failed)} failed, {len(result.skipped)} skipped")
    return 0 if result.wasSuccessful() and result.testsRun else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2:]))
