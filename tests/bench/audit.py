#!/usr/bin/env python3
"""Measures `restage audit`.

Usage: audit.py RESTAGE [EVENTLOG...]                  single logs: generated ones, or the given ones
       audit.py RESTAGE --folder JARS [EVENTLOG...]    1,000 logs, against the reader in Spark's jars

The generated logs repeat one real job that loses an output, so their events have Spark's own shape and size.
They come at two lengths, and the shorter again with many more bytes for each task.
For a given log, the rate is of its bytes on disk.

The folder has the tests' real logs in all their layouts, generated ones of three lengths, and each
given log twice.
"""

import gzip
import json
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import IO

LOGS = Path(__file__).resolve().parents[1] / "data" / "spark-logs"
SEED = LOGS / "spark32-delete-one-late-reduce" / "app-20270102071339-0000"
TASKS, RERUNS = 26, 6  # in the seed
ID_STEP = 100
FOLDER_LOGS = 1000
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


def timed(command: list[str | Path], output: IO[bytes]) -> tuple[float, float, int]:
    """Seconds on the clock, CPU seconds, and peak memory in KiB. GNU time leaves out this script's."""
    output.seek(0)
    output.truncate()
    began = time.perf_counter()
    ran = subprocess.run(
        ["time", "-f", "%U %S %M", *command], stdout=output, stderr=subprocess.PIPE, check=False
    )
    wall = time.perf_counter() - began
    user, system, peak = ran.stderr.split()[-3:]
    return wall, float(user) + float(system), int(peak)


def measure(restage: str, log: Path, size: int, jobs: int | None = None) -> None:
    with tempfile.TemporaryFile() as output:
        runs = [timed([restage, "audit", "--json", log], output) for _ in range(3)]
        output.seek(0)
        report = json.load(output)
    counts = (report["task_attempts"], report["map_reruns"])
    if jobs and (report["verdict"] != "pass" or counts != (jobs * TASKS, jobs * RERUNS)):
        sys.exit(f"{log.name}: wrong answer: {report['verdict']}, tasks and reruns {counts}")
    wall, cpu, peak = (min(column) for column in zip(*runs, strict=True))
    print(
        f"{log.name:24} {size / 1e6:6.0f} MB {counts[0]:7} tasks {size / 1e6 / wall:6.0f} MB/s"
        f" {size / 1e6 / max(cpu, 0.01):6.0f} MB a CPU second {peak / 1024:5.0f} MiB"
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


def fill_folder(folder: Path, seeds: list[Path], count: int) -> None:
    """Links to the seeds in turn, under the names of other applications."""
    folder.mkdir()
    for number in range(count):
        seed, name = seeds[number % len(seeds)], f"app-20300101000000-{number:05}"
        if seed.is_dir():
            (folder / f"eventlog_v2_{name}").mkdir()
            for part in seed.iterdir():
                renamed = re.sub(r"app-\d+-\d+", name, part.name)
                (folder / f"eventlog_v2_{name}" / renamed).symlink_to(part)
        else:
            (folder / (name + seed.suffix.replace(".jsonl", ""))).symlink_to(seed.resolve())


def measure_folder(restage: str, jars: str, given: list[Path], scratch: Path) -> None:
    real = sorted(LOGS.glob("*/*app-*"))
    generated = {jobs: scratch / f"jobs-{jobs}" for jobs in (10, 40, 300)}
    for jobs, log in generated.items():
        generate(log, jobs, 0)
    seeds = [real[number % len(real)] for number in range(FOLDER_LOGS // 2)]
    seeds[: 36 + len(given)] = [*given, *[generated[10]] * 30, *[generated[40]] * 5, generated[300]]
    random.Random(1).shuffle(seeds)
    best = {}
    for count in (FOLDER_LOGS // 2, FOLDER_LOGS, 4 * FOLDER_LOGS):
        fill_folder(scratch / str(count), seeds, count)
        with (scratch / "report").open("w+b") as report:
            runs = [timed([restage, "audit", "--json", scratch / str(count)], report) for _ in range(2)]
            report.seek(0)
            if sum(1 for _ in report) != count:
                sys.exit(f"wrong answer: not {count} applications")
        wall, cpu, peak = best[count] = [min(column) for column in zip(*runs, strict=True)]
        print(f"restage, {count:5} logs: {wall:6.2f} s, {cpu:6.2f} CPU seconds, {peak / 1024:4.0f} MiB")
    reader = Path(__file__).with_name("SparkReader.java")
    command = ["java", "-cp", f"{jars}/*", str(reader), str(scratch / str(FOLDER_LOGS))]
    wall, cpu = map(float, subprocess.run(command, capture_output=True, check=True).stdout.split()[-2:])
    ours = best[FOLDER_LOGS]
    print(f"Spark, warm, {FOLDER_LOGS} logs: {wall:.2f} s, {cpu:.2f} CPU seconds")
    print(f"restage is {wall / ours[0]:.1f} times as fast on the clock, and {cpu / ours[1]:.1f} times by CPU")


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    if sys.argv[2:3] == ["--folder"]:
        with tempfile.TemporaryDirectory() as folder:
            measure_folder(sys.argv[1], sys.argv[3], [Path(log) for log in sys.argv[4:]], Path(folder))
        return
    for log in map(Path, sys.argv[2:]):
        measure(sys.argv[1], log, log.stat().st_size)
    if len(sys.argv) == 2:
        with tempfile.TemporaryDirectory() as folder:
            measure_generated(sys.argv[1], Path(folder))


if __name__ == "__main__":
    main()
