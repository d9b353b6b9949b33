"""Runs the test_*.py beside it, one test at a time, and ends with the counts that ci/test adds up."""

import os
import sys
import unittest
from pathlib import Path


def main() -> int:
    loader = unittest.TestLoader()
    loader.testNamePatterns = [f"*{pattern}*" for pattern in sys.argv[1:]] or None
    tests = loader.discover(str(Path(__file__).resolve().parent))
    if "SPARK_HOME" not in os.environ and not loader.errors:
        print("NOT RUN: the tests on real Spark, since there is none. `ci/setup spark` says why")
        print(f"spark: 0 passed, 0 failed, {tests.countTestCases()} skipped")
        return 0
    result = unittest.TextTestRunner(sys.stdout, verbosity=2).run(tests)
    # A test that fails in several subtests counts once.
    failed = {getattr(test, "test_case", test).id() for test, _ in result.failures + result.errors}
    passed = max(0, result.testsRun - len(failed) - len(result.skipped))
    print(f"spark: {passed} passed, {len(failed)} failed, {len(result.skipped)} skipped")
    return 0 if result.wasSuccessful() and result.testsRun else 1


if __name__ == "__main__":
    sys.exit(main())
