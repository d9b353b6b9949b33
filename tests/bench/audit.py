#!/usr/bin/env python3
"""Measures `restage audit` on generated logs, or on the given ones. Usage: audit.py RESTAGE [EVENTLOG...]

The generated logs repeat one real job that loses an output, so their events have Spark's own shape and size.
They come at two lengths, and the shorter again with many more bytes for each task.
For a given log, the rate is of its bytes on disk.
"""

import gzip
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

LOGS = Path(__file__).resolve().parents[1] / "data" / "spark-logs"
SEED = LOGS / "spark32-delete-one-late-reduce" / "app-20270102071339-0000"
TASKS, RERUNS = 26, 6  # in the seed
ID_STEP = 100
SINGLE_ID = re.compile(r'("(?:Job|Stage|Task|RDD|Map) ID":|shuffle_0_)(\d+)')
ID_LIST = re.compile(r'("(?:Parent|Stage) IDs":\[)([\d,]+)')


def shifted(text: str, offset: int) -> str:
    def shift(match: re.Match[str]) -> str:
        return match[1] + ",".join(str(int(number) + offset) for number in match[2].split(","))

    return ID_LIST.sub(shift, SINGLE_ID.sub(shift, text))


def generate(path: Path, jobs: int, padding: int) -> None:
    seed = SEED.read_text()
    start = seed.index('{"Event":"SparkListenerJobStart"')
    end = seed.index('{"Event":"SparkListenerApplicationEnd"')
    filler = '{"ID":1,"Name":"number of output rows","Update":"1","Value":"1"},' * padding
    job = seed[start:end].replace('"Accumulables":[{', '"Accumulables":[' + filler + "{")
    with path.open("w") as log:
        log.write(seed[:start])
        for number in range(jobs):
            log.write(shifted(job, number * ID_STEP))
        log.write(seed[end:])


def measure(restage: str, log: Path, size: int, jobs: int | None = None) -> None:
    runs = []
    for _ in range(3):
        began = time.perf_counter()
        with subprocess.Popen([restage, "audit", "--json", log], stdout=subprocess.PIPE) as process:
            assert process.stdout
            output = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
        runs.append((time.perf_counter() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss))
    report = json.loads(output)
    counts = (report["task_attempts"], report["map_reruns"])
    if process.returncode != 0 or (jobs and counts != (jobs * TASKS, jobs * RERUNS)):
        sys.exit(f"{log.name}: wrong answer: exit status {process.returncode}, tasks and reruns {counts}")
    wall, cpu, peak = (min(column) for column in zip(*runs, strict=True))
    print(
        f"{log.name:24} {size / 1e6:6.0f} MB {counts[0]:7} tasks {size / 1e6 / wall:6.0f} MB/s"
        f" {size / 1e6 / cpu:6.0f} MB a CPU second {peak / 1024:5.0f} MiB"
    )


def measure_generated(restage: str, folder: Path) -> None:
    for name, jobs, padding in (("short", 600, 0), ("long", 2400, 0), ("short-padded", 600, 600)):
        log = folder / name
        generate(log, jobs, padding)
        size = log.stat().st_size
        measure(restage, log, size, jobs)
        if name == "short":
            with log.open("rb") as plain, gzip.open(log.with_suffix(".gz"), "wb", compresslevel=1) as packed:
                shutil.copyfileobj(plain, packed)
            measure(restage, log.with_suffix(".gz"), size, jobs)
        log.unlink()


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    for log in map(Path, sys.argv[2:]):
        measure(sys.argv[1], log, log.stat().st_size)
    if len(sys.argv) == 2:
        with tempfile.TemporaryDirectory() as folder:
            measure_generated(sys.argv[1], Path(folder))


if __name__ == "__main__":
    main()
