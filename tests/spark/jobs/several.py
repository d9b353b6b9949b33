"""Runs the jobs that are named after the output folder, each with a SparkContext of its own, in one JVM."""

import os
import runpy
import sys

from pyspark.sql import SparkSession

folder, *names = sys.argv[1:]
for name in names:
    sys.argv = [name, os.path.join(folder, name)]
    os.makedirs(folder, exist_ok=True)
    runpy.run_path(os.path.join(os.path.dirname(__file__), f"{name}.py"), run_name="__main__")
    session = SparkSession.getActiveSession()
    if session:
        session.stop()
