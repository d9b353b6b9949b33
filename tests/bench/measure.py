"""Runs restage as a whole process, and times it."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

BENCH = Path(__file__).resolve().parent
RESTAGE = BENCH.parents[1] / "build" / "restage"


@dataclass
class Run:
    seconds: float
    cpu_seconds: float
    peak_rss: int  # of the largest process, in bytes
    report: dict[str, Any]


def run_scenario(restage: Path, scenario: Path) -> Run:
    start = time.perf_counter()
    with subprocess.Popen(
        [restage, "run", "--json", "--timeout", "600s", scenario], stdout=subprocess.PIPE
    ) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    seconds = time.perf_counter() - start
    if process.returncode != 0:
        sys.exit(f"{scenario.name} failed: {output.decode()[:2000]}")
    return Run(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024, json.loads(output))


def wall_seconds(command: Sequence[str | Path]) -> float:
    start = time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start
