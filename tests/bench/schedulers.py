#!/usr/bin/env python3
"""Measures restage with other people's schedulers. Usage: schedulers.py BUILD verdicts | BUILD speed OLD

verdicts  the trials of tests/schedulers at their full counts
speed     `explore --scheduler` with the Python example, against the first release's, built in OLD/build
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent.parent
JOBS = [
    "tests/bench/explore/8x4x2.yaml",
    "tests/bench/explore/cached.yaml",
    "tests/bench/explore/diamond.yaml",
]
RUNS = 1000
TRIALS = [
    ("designs", "--runs", "20000"),
    ("mixes", "--runs", "20000", "--mixes", "20"),
    ("undeclared", "--runs", "5000"),
    ("mistakes", "--runs", "5000"),
    ("disguised", "--runs", "5000", "--mixes", "2"),
]


def verdicts(build: str) -> bool:
    script = ROOT / "tests" / "schedulers" / "trials.py"
    statuses = [subprocess.call([sys.executable, script, build, *trial]) for trial in TRIALS]
    return not any(statuses)


def measure(restage: Path, source: Path, job: str) -> tuple[float, float, float]:
    """Schedules a CPU second and a wall second, and restage's own share of the CPU time."""
    example = f"'{sys.executable}' '{source}/scenarios/schedulers/example.py'"
    words = ["explore", str(ROOT / job), "--json", "-j", "1", "--runs", str(RUNS), "--scheduler", example]
    began = time.monotonic()
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen([restage, *words], stdout=subprocess.PIPE, cwd=folder) as process,
    ):
        assert process.stdout
        report = json.load(process.stdout)
        # Until it is reaped, the kernel keeps its own time apart from its children's.
        os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
        ticks = [
            int(n) for n in Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()[11:15]
        ]
    assert report["runs"] == RUNS and not report["findings"], report
    cpu = sum(ticks) / os.sysconf("SC_CLK_TCK")
    return RUNS / cpu, RUNS / (time.monotonic() - began), sum(ticks[:2]) / sum(ticks)


def speed(build: str, old_source: str) -> None:
    old = Path(old_source).resolve()
    for job in JOBS:
        before = measure(old / "build" / "restage", old, job)
        now = measure(Path(build).resolve() / "restage", ROOT, job)
        print(
            f"{Path(job).stem}: {now[0]:.0f} schedules a CPU second, {now[0] / before[0]:.1f} times "
            f"the first release's {before[0]:.0f} ({now[1] / before[1]:.1f} by the clock); "
            f"restage's share {now[2]:.0%}"
        )


def main() -> int:
    match sys.argv[1:]:
        case [build, "verdicts"]:
            return 0 if verdicts(build) else 1
        case [build, "speed", old]:
            speed(build, old)
            return 0
    print(__doc__, file=sys.stderr)
    return 2


if __name__ == "__main__":
    sys.exit(main())
