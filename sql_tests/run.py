"""Runs the SQL tests, under each of several Pythons and so of several versions of SQLite."""
import argparse
import os
import sqlite3
import subprocess
import sys
import unittest
from pathlib import Path


def run_here(names):
    os.chdir(Path(__file__).parent)
    print(f"SQL tests on SQLite {sqlite3.sqlite_version}", flush=True)
    loader = unittest.defaultTestLoader
    suite = loader.loadTestsFromNames(names) if names else loader.discover(".")
    result = unittest.TextTestRunner(stream=sys.stdout).run(suite)
    for test, reason in result.skipped:
        print(f"skipped {test.id()}: {reason}")
    failed = len(result.failures) + len(result.errors)
    print(f"{result.testsRun - len(result.skipped) - failed} passed, {failed} failed")
    return failed == 0


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pythons", nargs="*", default=[])
    parser.add_argument("names", nargs="*", help="such as test_joins or test_types.Types")
    arguments = parser.parse_args()
    if "PARQUET_MODULE" in os.environ:
        os.environ["PARQUET_MODULE"] = os.path.abspath(os.environ["PARQUET_MODULE"])
    if arguments.pythons:
        sys.exit(max(subprocess.call([python, __file__, *arguments.names]) != 0
                     for python in arguments.pythons))
    sys.exit(not run_here(arguments.names))
