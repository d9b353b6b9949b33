"""Times small runs as whole processes: recovery.yaml against empty processes, and the recovery suite."""

import statistics
import subprocess
import sys

from measure import BENCH, RESTAGE, wall_seconds

ROUNDS = 200
MOST_MILLISECONDS = 20
MOST_TIMES_EMPTY = 5
LEAST_SCENARIOS_A_SECOND = 100


def main() -> None:
    # In turns, so that both see the same machine.
    pairs = [
        (
            wall_seconds([RESTAGE, "run", BENCH / "recovery.yaml"]),
            wall_seconds([RESTAGE.parent / "tests/empty_processes"]),
        )
        for _ in range(ROUNDS)
    ]
    run, empty = (1000 * statistics.median(times) for times in zip(*pairs, strict=True))
    print(f"recovery.yaml: {run:.1f} ms, {run / empty:.1f} times the {empty:.1f} ms of three empty processes")

    suite = [str(RESTAGE), "run", "-j", "2", "--json", str(BENCH.parents[1] / "scenarios/recovery")]
    count = len(subprocess.run(suite, capture_output=True, check=True).stdout.splitlines())
    rate = count / statistics.median(wall_seconds(suite) for _ in range(5))
    print(f"scenarios/recovery with -j 2: {count} scenarios at {rate:.0f} a second")
    if run > MOST_MILLISECONDS or run > MOST_TIMES_EMPTY * empty or rate < LEAST_SCENARIOS_A_SECOND:
        sys.exit("a target was missed")


if __name__ == "__main__":
    main()
