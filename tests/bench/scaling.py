#!/usr/bin/env python3
"""Checks memory and time as the data outgrows the budget, and open files in a wide shuffle.

The exit status is 1 if a bound is broken. It needs an idle machine, and takes about a minute.
"""

import argparse
import resource
import sys
import tempfile
from pathlib import Path

from measure import RESTAGE, Run, run_scenario

MIB = 1024 * 1024
BUDGET = 32 * MIB
SLACK = 64 * MIB
MOST_SLOWDOWN = 13
OPEN_FILES = 1024

# Two reducers, one on each executor. At the large size each is sent ten times the budget: 16 bytes a record.
LARGE = 2 * 10 * BUDGET // 16
KEY = "value * 2654435761 % 4294967311"
OPERATORS = {
    "sortByKey": ("{sortByKey: pairs, partitions: 2}", 1),
    "reduceByKey": ("{reduceByKey: pairs, with: a + b, partitions: 2}", 1),
    "groupByKey": ("{groupByKey: pairs, partitions: 2}", 1),
    "join": ("{join: [pairs, pairs], partitions: 2}", 2),
}


def count_records(restage: Path, folder: Path, records: int, maps: int, operator: str) -> Run:
    """Every key is different, so each operator keeps the count."""
    scenario = folder / "scaling.yaml"
    scenario.write_text(f"""
cluster: {{memory: {BUDGET // MIB}MiB}}
datasets:
  ids: {{range: {records}, partitions: {maps}}}
  pairs: {{map: ids, key: "{KEY}"}}
  out: {operator}
jobs: [{{count: out}}]
expect: {{results: [{records}]}}
""")
    return run_scenario(restage, scenario)


def check_operator(restage: Path, folder: Path, name: str) -> bool:
    operator, sides = OPERATORS[name]
    small, large = (
        min(
            (count_records(restage, folder, records // sides, 2, operator) for _ in range(2)),
            key=lambda run: run.seconds,
        )
        for records in (LARGE // 10, LARGE)
    )
    spills = sum(stage["spills"] for stage in large.report["stages"])
    slowdown = large.seconds / small.seconds
    times = f"{small.seconds:8.2f}{large.seconds:8.2f}{slowdown:8.1f}"
    print(f"{name:14}{times}{large.peak_rss / MIB:10.0f}{spills:8}")
    return slowdown <= MOST_SLOWDOWN and large.peak_rss <= BUDGET + SLACK


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--restage", type=Path, default=RESTAGE)
    restage = parser.parse_args().restage
    resource.setrlimit(resource.RLIMIT_NOFILE, (OPEN_FILES, OPEN_FILES))
    print(f"memory: {BUDGET // MIB}MiB; data of once and ten times that for each executor")
    print(f"{'':14}{'1x s':>8}{'10x s':>8}{'ratio':>8}{'RSS MiB':>10}{'spills':>8}")
    with tempfile.TemporaryDirectory(prefix="bench-") as temporary:
        folder = Path(temporary)
        broken = [name for name in OPERATORS if not check_operator(restage, folder, name)]
        wide = count_records(restage, folder, 10_000_000, 1000, "{groupByKey: pairs, partitions: 1000}")
    print(f"1,000 x 1,000 blocks, {OPEN_FILES} open files: {wide.seconds:.2f} s, {wide.peak_rss // MIB} MiB")
    sys.exit(f"out of bounds: {', '.join(broken)}" if broken else None)


if __name__ == "__main__":
    main()
