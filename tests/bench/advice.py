#!/usr/bin/env python3
"""Checks audit's advice on real Spark: each mishap is run without the advised setting, and then with it.

Usage: advice.py run FOLDER [MISHAP...]    with the Python that has pyspark; writes event logs in FOLDER
       advice.py compare FOLDER RESTAGE    prints what audit promised, and what the setting really saved

Tasks sleep instead of working, so that their time does not depend on the machine's load.
"""

import json
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from operator import add
from pathlib import Path
from typing import Any

MAPS = 8
TASK_SECONDS = 2.0
MIGRATION = "spark.storage.decommission.enabled"
SERVICE = "spark.shuffle.service.enabled"
EXCLUSION = "spark.excludeOnFailure.enabled"
CHECKSUM = "spark.sql.shuffle.orderIndependentChecksum.enableFullRetryOnMismatch"


def executor_pid() -> int:
    """The JVM is the parent of the daemon that forked this worker."""
    return int(Path(f"/proc/{os.getppid()}/stat").read_text().rpartition(")")[2].split()[1])


def slow_pairs(numbers: Iterator[int]) -> list[tuple[int, int]]:
    time.sleep(TASK_SECONDS)
    return [(number % 4, 1) for number in numbers]


def warm_up(context: Any) -> int:
    """Waits until both executors have run a task, and returns the process id of one."""
    while True:
        pids = set(context.range(4, numSlices=4).map(lambda _: executor_pid()).collect())
        if len(pids) > 1:
            return int(min(pids))
        time.sleep(1)


def read_twice(context: Any, between: Callable[[], object]) -> None:
    counts = context.range(800, numSlices=MAPS).mapPartitions(slow_pairs).reduceByKey(add, 2)
    counts.collect()
    before = set(context._jsc.sc().getExecutorIds().mkString(",").split(","))
    between()
    while before <= set(context._jsc.sc().getExecutorIds().mkString(",").split(",")):
        time.sleep(0.2)
    counts.collect()


def executor_dies(context: Any) -> None:
    victim = warm_up(context)
    read_twice(context, lambda: os.kill(victim, signal.SIGKILL))


def executor_is_decommissioned(context: Any) -> None:
    warm_up(context)
    jvm = context._jvm
    notice = jvm.org.apache.spark.scheduler.ExecutorDecommissionInfo("notice", jvm.scala.Option.empty())
    backend = context._jsc.sc().schedulerBackend()
    read_twice(context, lambda: backend.decommissionExecutor("0", notice, True, False))


def executor_is_faulty(context: Any) -> None:
    faulty = warm_up(context)

    def work(numbers: Iterator[int]) -> list[tuple[int, int]]:
        pairs = slow_pairs(numbers)
        if executor_pid() == faulty:
            raise OSError("bad disk")
        return pairs

    context.range(600, numSlices=6).mapPartitions(work).count()


def rerun_differs(context: Any) -> None:
    import random

    from pyspark.sql import SparkSession, functions

    scratch = Path(context.getConf().get("spark.local.dir"))

    def lose_one_output(rows: Iterator[Any]) -> Iterator[int]:
        yield sum(1 for _ in rows)
        if not (scratch / "lost").exists():
            (scratch / "lost").touch()
            min(scratch.rglob("shuffle_*.data")).unlink()

    salt = functions.udf(lambda _: random.randrange(1000), "int")
    salted = SparkSession(context).range(4000, numPartitions=4).repartition(6, salt("id"))
    try:
        print("rows:", salted.rdd.mapPartitions(lose_one_output).sum(), "of 4000")
    except Exception as error:
        print("aborted:", str(error)[:300])


# For each mishap: the job, the advised setting, what both runs have, and what goes with the setting.
MISHAPS: dict[str, tuple[Callable[[Any], None], str, dict[str, str], dict[str, str]]] = {
    "death": (executor_dies, SERVICE, {}, {}),
    "decommission": (executor_is_decommissioned, MIGRATION, {"spark.decommission.enabled": "true"}, {}),
    "faulty": (executor_is_faulty, EXCLUSION, {"spark.task.maxFailures": "16"}, {}),
    "salt": (
        rerun_differs,
        CHECKSUM,
        {"spark.master": "local[1,4]", "spark.sql.adaptive.enabled": "false"},
        {"spark.sql.shuffle.orderIndependentChecksum.enabled": "true"},
    ),
}


def start_shuffle_service(jvm: Any) -> Any:
    """A local cluster's workers start none, so this is Spark's own service in the driver's JVM."""
    network = jvm.org.apache.spark.network
    settings = network.util.TransportConf("shuffle", network.util.MapConfigProvider.EMPTY)
    handler = network.shuffle.ExternalBlockHandler(settings, None)
    return network.TransportContext(settings, handler, True).createServer(
        "127.0.0.1", 0, jvm.java.util.ArrayList()
    )


def run(folder: Path, names: list[str]) -> None:
    import pyspark

    os.environ.update(
        SPARK_HOME=pyspark.__path__[0],
        SPARK_SCALA_VERSION="2.13",
        SPARK_LOCAL_IP="127.0.0.1",
        SPARK_LOCAL_HOSTNAME="localhost",
        PYSPARK_PYTHON=sys.executable,
        JAVA_TOOL_OPTIONS="-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
    )
    pyspark.SparkContext._ensure_initialized()
    service = start_shuffle_service(pyspark.SparkContext._jvm)
    for name in names:
        job, setting, common, companions = MISHAPS[name]
        sides: dict[str, dict[str, str]] = {"without": {}, "with": {setting: "true", **companions}}
        for side, extra in sides.items():
            logs = folder / name / side
            logs.mkdir(parents=True)
            settings = {
                "spark.master": "local-cluster[2,1,1024]",
                "spark.app.name": name,
                "spark.ui.enabled": "false",
                "spark.ui.showConsoleProgress": "false",
                "spark.log.level": "OFF",
                "spark.local.dir": str(folder / "scratch" / name / side),
                "spark.eventLog.enabled": "true",
                "spark.eventLog.dir": str(logs),
                "spark.shuffle.service.port": str(service.getPort()),
                "spark.shuffle.io.maxRetries": "0",
                "spark.locality.wait": "0",
            }
            conf = pyspark.SparkConf().setAll(list({**settings, **common, **extra}.items()))
            with pyspark.SparkContext(conf=conf) as context:
                job(context)
    service.close()


def compare(folder: Path, restage: str) -> None:
    def audit(logs: Path) -> Any:
        return json.loads(
            subprocess.run([restage, "audit", "--json", logs], capture_output=True, check=False).stdout
        )

    for name, (_, setting, _, _) in MISHAPS.items():
        if (folder / name).exists():
            before, after = audit(folder / name / "without"), audit(folder / name / "with")
            advice = [entry for entry in before["advice"] if entry["setting"] == setting]
            promised = advice[0].get("saves_task_seconds", "no figure") if advice else "not advised"
            print(f"{setting}: promised {promised}")
            for side, report in (("without", before), ("with", after)):
                wasted, last_job = report["wasted_task_seconds"], report["job_results"][-1]
                print(f"  {side}: wasted {wasted} s; {report['verdict']}; the last job {last_job}")


if __name__ == "__main__":
    if len(sys.argv) >= 3 and sys.argv[1] == "run":
        run(Path(sys.argv[2]).resolve(), sys.argv[3:] or list(MISHAPS))
    elif len(sys.argv) == 4 and sys.argv[1] == "compare":
        compare(Path(sys.argv[2]), sys.argv[3])
    else:
        sys.exit(__doc__)
