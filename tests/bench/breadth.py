"""Times every subcommand and the library on a small input, a large one, and one ten times larger.

The input is a two-shuffle job that loses an executor and an output, with 8, 2,000 and 20,000 map tasks; its
trace; and Spark logs of 1, 200 and 2,000 jobs. It fails if ten times the input takes over 15 times as long.
With --spark it also times the two commands that start Spark, at the small size: a JVM's start dominates.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from audit import generate
from measure import BENCH, RESTAGE, wall_seconds

SIZES = [(8, 1), (2_000, 200), (20_000, 2_000)]
WORST_GROWTH = 15
SCENARIO = """\
cluster: {{executors: 3}}
datasets:
  ids:    {{range: {records}, partitions: {maps}}}
  pairs:  {{map: ids, key: "value % 40", value: "1"}}
  counts: {{reduceByKey: pairs, with: "a + b", partitions: 4}}
  parity: {{map: counts, key: "key % 2"}}
  totals: {{reduceByKey: parity, with: "a + b", partitions: 2}}
jobs: [{{collect: totals}}]
faults:
  - {{delete_output: {{stage: pairs, partitions: [3]}}, at: {{stage_done: pairs}}}}
  - {{kill_executor: 1, at: {{stage_done: parity}}}}
"""

Commands = dict[str, Sequence[str | Path]]


def prepare(folder: Path, maps: int, jobs: int) -> Commands:
    scenario, log, lines = folder / "job.yaml", folder / "events", folder / "trace.jsonl"
    scenario.write_text(SCENARIO.format(records=100 * maps, maps=maps))
    generate(log, jobs, 0)
    wall_seconds([RESTAGE, "run", "--trace-dir", folder, scenario])
    trace = folder / "job-yaml/run.trace"
    lines.write_bytes(
        subprocess.run([RESTAGE, "show", "--json", trace], capture_output=True, check=True).stdout
    )
    library = RESTAGE.parent / "tests/library_user"
    new = folder / "new"
    return {
        "init": [RESTAGE, "init", new / "starter.yaml"],
        "defects": [RESTAGE, "defects"],
        "plan": [RESTAGE, "plan", scenario],
        "run": [RESTAGE, "run", scenario],
        "run --on sim": [RESTAGE, "run", "--on", "sim", "--assume-full-blocks", scenario],
        "replay": [RESTAGE, "replay", trace],
        "check": [RESTAGE, "check", trace],
        "check, JSON Lines": [RESTAGE, "check", lines],
        "show": [RESTAGE, "show", trace],
        "show --json": [RESTAGE, "show", "--json", trace],
        "show --html": [RESTAGE, "show", "--html", new / "run.html", trace],
        "explore --runs 100": [RESTAGE, "explore", "--runs", "100", "--assume-full-blocks", scenario],
        "audit": [RESTAGE, "audit", log],
        "audit --html": [RESTAGE, "audit", "--html", new / "audit.html", log],
        "audit --scenario": [RESTAGE, "audit", "--scenario", new / "imported.yaml", log],
        "restage_run()": [library, "run", scenario],
        "restage_check()": [library, "check", trace],
    }


def spark_commands(folder: Path) -> Commands:
    faults = folder / "faults.yaml"
    faults.write_text("faults: []\n")
    application = BENCH.parent / "spark/dataframe_job.py"
    return {
        "run --on spark": [RESTAGE, "run", "--on", "spark", BENCH / "recovery.yaml"],
        "submit": [RESTAGE, "submit", "--faults", faults, "--", "--master", "local[2]", application],
    }


def best_of_three(command: Sequence[str | Path], new: Path) -> float:
    times = []
    for _ in range(3):
        new.mkdir()
        times.append(wall_seconds(command))
        shutil.rmtree(new)
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--spark", action="store_true")
    with_spark = parser.parse_args().spark
    table: dict[str, list[float]] = {}
    for maps, jobs in SIZES:
        with tempfile.TemporaryDirectory() as name:
            commands = prepare(Path(name), maps, jobs)
            if with_spark and (maps, jobs) == SIZES[0]:
                commands |= spark_commands(Path(name))
            for label, command in commands.items():
                table.setdefault(label, []).append(best_of_three(command, Path(name) / "new"))
    print("| milliseconds | small | large | ten times larger | growth |\n| --- | --- | --- | --- | --- |")
    growth = {label: times[2] / times[1] for label, times in table.items() if len(times) == len(SIZES)}
    for label, times in table.items():
        cells = [f"{1000 * seconds:,.0f}" for seconds in times] + (
            [f"{growth[label]:.1f}"] if label in growth else [""] * 3
        )
        print(f"| `{label}` | {' | '.join(cells)} |")
    steep = [label for label, ratio in growth.items() if ratio > WORST_GROWTH]
    sys.exit(f"grows faster than its input: {', '.join(steep)}" if steep else None)


if __name__ == "__main__":
    main()
