#!/usr/bin/env python3
"""Times restage, Spark and DuckDB on workloads/ and shapes/, and checks that their results agree.
variants/ is compared with DuckDB only.

Spark and DuckDB are used if the `python` on PATH can import pyspark and duckdb. With both it takes about
eight minutes, and it needs an idle machine.
The exit status is 1 if a result differs or, at scale 1, a target is missed.
"""

import argparse
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from inputs import write_inputs
from measure import BENCH, RESTAGE, run_scenario

FOLDERS = ["workloads", "shapes", "variants"]
PEERS = ["rdd", "sql", "duckdb"]
LEAST_SPEED_UP = {"workloads": 3, "shapes": 1}
LEAST_MEAN_SPEED_UP = 5
LEAST_MEAN_OVER_DUCKDB = 2


@dataclass
class Timing:
    seconds: float
    result: int
    cpu_seconds: float = 0


Timings = dict[tuple[str, str], Timing]  # by name and peer


def time_restage(restage: Path, scenario: Path, folder: Path, scale: float) -> Timing:
    text = scenario.read_text()
    if scale != 1:
        text = re.sub(r"range: (\d+)", lambda match: f"range: {round(int(match[1]) * scale)}", text)
        text = re.sub(r"(?m)^expect:.*", "", text)
    (folder / scenario.name).write_text(text)
    best = min((run_scenario(restage, folder / scenario.name) for _ in range(3)), key=lambda run: run.seconds)
    result = best.report["results"][0]
    return Timing(best.seconds, len(result) if isinstance(result, list) else result, best.cpu_seconds)


def find_module(name: str) -> str | None:
    """Its folder, for the python on PATH."""
    if not shutil.which("python"):
        return None
    script = f"import {name}; print({name}.__path__[0])"
    found = subprocess.run(["python", "-c", script], capture_output=True, text=True, check=False)
    return found.stdout.strip() or None


def time_peer(command: list[str], folder: Path, environment: dict[str, str]) -> Timings:
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{command[0]} failed:\n{done.stdout[-2000:]}{done.stderr[-4000:]}")
    rows = (line.split() for line in done.stdout.splitlines())
    return {
        (row[0], row[1]): Timing(float(row[2]), int(row[3]), *map(float, row[4:]))
        for row in rows
        if len(row) in {4, 5}
    }


def time_peers(folder: Path, scale: float, names: list[str], with_spark: bool) -> Timings:
    arguments = [str(folder), str(scale), *names]
    environment = dict(os.environ, SPARK_LOCAL_IP="127.0.0.1", SPARK_LOCAL_HOSTNAME="localhost")
    timings: Timings = {}
    if find_module("duckdb"):
        timings |= time_peer(["python", str(BENCH / "duck.py"), *arguments], folder, environment)
    if with_spark and (home := find_module("pyspark")):
        environment |= {"SPARK_HOME": home, "SPARK_SCALA_VERSION": "2.13"}
        compiler = ["java", "-cp", f"{home}/jars/*", "scala.tools.nsc.Main", "-usejavacp"]
        time_peer([*compiler, "-d", "peers.jar", str(BENCH / "Peers.scala")], folder, environment)
        submit = [f"{home}/bin/spark-submit", "--driver-memory", "8g", "--class", "Peers", "peers.jar"]
        timings |= time_peer([*submit, *arguments], folder, environment)
    return timings


def report(scenarios: list[Path], timings: Timings, judge_speed: bool) -> list[str]:
    """Prints the table, and returns what is wrong."""
    problems = []
    speed_ups = []
    print(f"{'seconds':20}{'restage':>9}{'its CPU':>9}{'RDD':>9}{'SQL':>9}{'DuckDB':>9}  speed-up")
    for scenario in scenarios:
        name, kind = scenario.stem, scenario.parent.name
        ours = timings[name, "restage"]
        peers = {peer: timings[name, peer] for peer in PEERS if (name, peer) in timings}
        row = f"{name:20}{ours.seconds:9.2f}{ours.cpu_seconds:9.2f}"
        row += "".join(f"{peers[peer].seconds:9.2f}" if peer in peers else f"{'-':>9}" for peer in PEERS)
        for peer, theirs in peers.items():
            if theirs.result != ours.result:
                problems.append(f"{name}: restage gave {ours.result}, {peer} {theirs.result}")
        if spark := [theirs.seconds for peer, theirs in peers.items() if peer != "duckdb"]:
            speed_up = min(spark) / ours.seconds
            row += f"{speed_up:7.1f}"
            if kind == "workloads":
                speed_ups.append(speed_up)
            if judge_speed and speed_up < LEAST_SPEED_UP[kind]:
                problems.append(f"{name}: less than {LEAST_SPEED_UP[kind]} times Spark's speed")
        print(row)
    if speed_ups:
        mean = statistics.geometric_mean(speed_ups)
        print(f"geometric mean over workloads/: {mean:.1f}")
        if judge_speed and mean < LEAST_MEAN_SPEED_UP:
            problems.append(f"the mean is less than {LEAST_MEAN_SPEED_UP} times Spark's speed")
    return problems


def report_duckdb(scenarios: list[Path], timings: Timings, judge_speed: bool) -> list[str]:
    """Prints how many times as fast as DuckDB restage is, and returns where that is too little."""
    ratios: dict[str, list[float]] = {}
    problems = []
    print(f"\n{'times DuckDB':20}{'by clock':>9}{'by CPU':>9}")
    for scenario in scenarios:
        ours, theirs = timings[scenario.stem, "restage"], timings[scenario.stem, "duckdb"]
        ratio = theirs.seconds / ours.seconds
        ratios.setdefault(scenario.parent.name, []).append(ratio)
        print(f"{scenario.stem:20}{ratio:9.2f}{theirs.cpu_seconds / ours.cpu_seconds:9.2f}")
        if ratio < 1:
            problems.append(f"{scenario.stem}: slower than DuckDB")
    for kind, values in ratios.items():
        mean = statistics.geometric_mean(values)
        print(f"geometric mean over {kind}/: {mean:.2f}")
        if mean < LEAST_MEAN_OVER_DUCKDB:
            problems.append(
                f"the mean over {kind}/ is less than {LEAST_MEAN_OVER_DUCKDB} times DuckDB's speed"
            )
    return problems if judge_speed else []


def main() -> None:
    every = [path for kind in FOLDERS for path in sorted((BENCH / kind).glob("*.yaml"))]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only these workloads and shapes")
    parser.add_argument("--restage", type=Path, default=RESTAGE)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the size of every input")
    parser.add_argument("--alone", action="store_true", help="time restage only")
    parser.add_argument("--no-spark", action="store_true", help="compare with DuckDB only")
    options = parser.parse_args()
    if unknown := set(options.names) - {path.stem for path in every}:
        parser.error(f"no such benchmark: {', '.join(sorted(unknown))}")
    scenarios = [path for path in every if path.stem in options.names or not options.names]
    with tempfile.TemporaryDirectory(prefix="bench-") as temporary:
        folder = Path(temporary)
        if any("textFile" in path.read_text() for path in scenarios):
            write_inputs(folder, options.scale)
        timings = {
            (path.stem, "restage"): time_restage(options.restage, path, folder, options.scale)
            for path in scenarios
        }
        if not options.alone:
            names = [path.stem for path in scenarios]
            timings |= time_peers(folder, options.scale, names, not options.no_spark)
    problems = report(scenarios, timings, options.scale == 1)
    if any(peer == "duckdb" for _, peer in timings):
        problems += report_duckdb(scenarios, timings, options.scale == 1)
    sys.exit("\n".join(problems) or None)


if __name__ == "__main__":
    main()
