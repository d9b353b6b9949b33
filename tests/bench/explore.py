#!/usr/bin/env python3
"""Measures `restage explore`. Usage: explore.py RESTAGE PART...

speed       schedules a second on one core, and the simulation of 100,000 maps and 10,000 reducers
defects     finds, shrinks and confirms every defect, and reruns the file with and without it
baseline    runs to the first finding, guided against uniform: the table in docs/explore.md
exhaustive  --exhaustive 2 on a chain, a diamond, a cached and an indeterminate job
soak        10 million simulated schedules and 20,000 on real processes, over random jobs
"""

import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
KNOWN_BUGS = sorted((HERE.parent.parent / "scenarios" / "known-bugs").glob("[!_]*.yaml"))
SEEDS = 20
MOST_RUNS = 200_000


def explore(restage: str, *arguments: object) -> Any:
    ran = subprocess.run(
        [restage, "explore", "--json", *map(str, arguments)], capture_output=True, text=True, check=False
    )
    if ran.returncode > 1:
        sys.exit(f"explore {arguments}: {ran.stderr}")
    return json.loads(ran.stdout.splitlines()[0])


def status(restage: str, *arguments: object) -> int:
    return subprocess.run([restage, *map(str, arguments)], stdout=subprocess.DEVNULL, check=False).returncode


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def speed(restage: str) -> bool:
    before = children_cpu()
    report = explore(restage, HERE / "explore" / "8x4x2.yaml", "-j", 1, "--runs", 300_000)
    rate = report["runs"] / (children_cpu() - before)
    wall_rate = report["runs"] / report["seconds"]
    print(f"8 x 4 x 2: {rate:,.0f} schedules a CPU second, {wall_rate:,.0f} a wall second")
    began = time.monotonic()
    passed = (
        status(restage, "run", HERE / "explore" / "huge.yaml", "--on", "sim", "--assume-full-blocks") == 0
    )
    mebibytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    print(f"100,000 x 10,000: {time.monotonic() - began:.2f} s, largest process {mebibytes:.0f} MiB")
    return passed and not report["findings"]


def rules_of(restage: str, scenario: Path) -> list[str]:
    """With includes resolved: a kept run holds the scenario in that form, a rule to a dash."""
    with tempfile.TemporaryDirectory() as folder:
        status(restage, "run", scenario, "--on", "sim", "--trace-dir", folder)
        text = next(Path(folder).glob("*/scenario.yaml")).read_text()
    return text.partition("\nfaults:")[2].partition("\nexpect:")[0].split("\n  - ")[1:]


def defects(restage: str) -> bool:
    all_good = True
    for scenario in KNOWN_BUGS:
        began = time.monotonic()
        findings = explore(restage, scenario, "--defect", scenario.stem)["findings"]
        seconds = time.monotonic() - began
        allowed = len(rules_of(restage, scenario))
        good = bool(findings) and all(
            finding["confirmed"]
            and finding["faults"] <= allowed
            and status(restage, "run", finding["scenario"], "--defect", scenario.stem) == 1
            and status(restage, "run", finding["scenario"]) == 0
            for finding in findings
        )
        found = ", ".join(f"{finding['rule']} in {finding['faults']}" for finding in findings)
        print(
            f"{'ok  ' if good else 'FAIL'} {scenario.stem:32} {seconds:5.2f} s  written in {allowed}; {found}"
        )
        all_good &= good
    return all_good


def runs_to_finding(restage: str, scenario: Path, *options: str) -> float:
    common = [scenario, "--defect", scenario.stem, "--first", "--runs", MOST_RUNS, "-j", 1, *options]
    return float(
        statistics.median(explore(restage, *common, "--seed", seed)["runs"] for seed in range(SEEDS))
    )


def needs(restage: str, scenario: Path) -> str:
    """The simpler of the written scenario and the shrunk finding. A pause is a fault and an ordering."""
    finding = explore(restage, scenario, "--defect", scenario.stem)["findings"][0]
    ways = []
    for rules in rules_of(restage, scenario), rules_of(restage, Path(finding["scenario"])):
        holds = sum(rule.startswith("hold") for rule in rules)
        ordered = holds > 0 or any(rule.startswith("pause") for rule in rules)
        ways.append((len(rules), ordered, len(rules) - holds))
    _, ordered, faults = min(ways)
    return f"{faults}{' + order' if ordered else ''}"


def baseline(restage: str) -> bool:
    print("| defect | faults | guided | uniform | ratio |\n| --- | --- | ---: | ---: | ---: |")
    ratios: dict[str, list[float]] = {"two faults or an ordering": [], "at most one fault": []}
    for scenario in KNOWN_BUGS:
        faults = needs(restage, scenario)
        guided = runs_to_finding(restage, scenario)
        uniform = runs_to_finding(restage, scenario, "--uniform")
        ratio = uniform / guided
        ratios["at most one fault" if faults in ("0", "1") else "two faults or an ordering"].append(ratio)
        print(f"| `{scenario.stem}` | {faults} | {guided:g} | {uniform:g} | {ratio:.1f} |", flush=True)
    for group, values in ratios.items():
        print(
            f"{len(values)} defects that need {group}: geometric mean {statistics.geometric_mean(values):.1f}"
        )
    return True


def exhaustive(restage: str) -> bool:
    reports = [
        explore(restage, HERE / "explore" / f"{shape}.yaml", "--exhaustive", 2)
        for shape in ("chain", "diamond", "cached", "indeterminate")
    ]
    for report in reports:
        print(f"{report['scenario']}: {report['runs']:,} schedules, {len(report['findings'])} findings")
    return not any(report["findings"] for report in reports)


def soak_on(restage: str, engine: str, seeds: range, runs: int) -> bool:
    total = findings = 0
    for seed in seeds:
        job = Path(f"job{seed}.yaml")
        job.write_bytes(subprocess.check_output([Path(restage).parent / "tests" / "random_job", str(seed)]))
        report = explore(restage, job, "--on", engine, "--runs", runs, "--seed", seed)
        total += report["runs"]
        findings += len(report["findings"])
        for finding in report["findings"]:
            print(
                f"job {seed}, confirmed: {finding['confirmed']}\n{Path(finding['scenario']).read_text()}",
                flush=True,
            )
    print(f"{engine}: {total:,} schedules over {len(seeds)} jobs, {findings} findings", flush=True)
    return findings == 0


def soak(restage: str) -> bool:
    simulated = soak_on(restage, "sim", range(2000), 5000)
    return soak_on(restage, "local", range(2000, 2200), 100) and simulated


def main() -> int:
    parts: dict[str, Callable[[str], bool]] = {
        part.__name__: part for part in (speed, defects, baseline, exhaustive, soak)
    }
    if len(sys.argv) < 3 or not set(sys.argv[2:]) <= parts.keys():
        print(__doc__, file=sys.stderr)
        return 2
    restage = str(Path(sys.argv[1]).resolve())
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        outcomes = [parts[name](restage) for name in sys.argv[2:]]
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
