"""Times `restage verify` against plain spark-submit, on a safe job and an unsafe one.

Usage: verify.py [--rows N...] [--jobs safe unsafe], with SPARK_HOME and PYSPARK_PYTHON set.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

from measure import RESTAGE

JOB = """
import sys
from pyspark.sql import SparkSession, functions as F

spark = SparkSession.builder.getOrCreate()
rows, partitions = int(sys.argv[1]), int(sys.argv[2])
clock = F.expr("cast(reflect('java.lang.System', 'nanoTime') as long)")
salt = F.col("id") * 7919 if sys.argv[3] == "safe" else clock
orders = spark.range(0, rows, 1, partitions).select(
    "id", F.concat(F.lit("customer-"), F.col("id") % 100000).alias("customer"),
    (F.col("id") / 7).alias("amount"), (salt % 100003).alias("salt"))
orders.repartition(partitions, "salt").drop("salt").write.mode("overwrite").parquet("out")
"""
STATUS = {"safe": 0, "unsafe": 1}


def watch_memory(process: "subprocess.Popen[bytes]", peak: list[int]) -> None:
    """Of that process alone. Spark's heap has the same limit in both kinds of run."""
    while process.returncode is None:
        try:
            status = Path(f"/proc/{process.pid}/status").read_text()
            peak[0] = int(status.split("VmHWM:")[1].split()[0])
        except (OSError, IndexError):
            return
        time.sleep(0.05)


def timed(command: list[str], folder: str, expected: int) -> tuple[float, float, int]:
    """Wall seconds, CPU seconds, and KiB."""
    start = time.perf_counter()
    peak = [0]
    loopback = {**os.environ, "SPARK_LOCAL_IP": "127.0.0.1"}
    with subprocess.Popen(
        command, cwd=folder, env=loopback, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        threading.Thread(target=watch_memory, args=(process, peak), daemon=True).start()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != expected:
        sys.exit(f"{' '.join(command)} ended with {process.returncode}")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[4000, 1_000_000, 10_000_000])
    parser.add_argument("--jobs", nargs="+", choices=list(STATUS), default=list(STATUS))
    options = parser.parse_args()
    print("| job | rows | partitions | plain, s | verify, s | times | times, in CPU | restage's memory |")
    for rows in options.rows:
        partitions = 200 if rows >= 1_000_000 else 6
        for kind in options.jobs:
            with tempfile.TemporaryDirectory() as folder:
                Path(folder, "job.py").write_text(JOB)
                job = ["job.py", str(rows), str(partitions), kind]
                plain = timed([os.environ["SPARK_HOME"] + "/bin/spark-submit", *job], folder, 0)
                checked = timed([str(RESTAGE), "verify", "--", *job], folder, STATUS[kind])
            print(
                f"| {kind} | {rows:,} | {partitions} | {plain[0]:.1f} | {checked[0]:.1f} | "
                f"{checked[0] / plain[0]:.1f} | {checked[1] / plain[1]:.1f} | {checked[2] / 1024:.0f} MiB |",
                flush=True,
            )


if __name__ == "__main__":
    main()
