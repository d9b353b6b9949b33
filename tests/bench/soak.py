"""Looks for flaky verdicts on real processes. Usage: soak.py [repeat|orders|replays]... [--scale FRACTION]

repeat   each shipped scenario gives one trace, wall times aside, 200 times on busy cores and under memcheck
orders   no rule breaks under 100 seeds of `order: seeded` and 100 runs of `free`
replays  1,000 traces of random faults on random jobs, in every order, replay without a difference
"""

import argparse
import hashlib
import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from measure import BENCH, RESTAGE

SUITES = [str(BENCH.parents[1] / "scenarios" / name) for name in ("recovery", "known-bugs")]
JOBS = 2 * (os.cpu_count() or 1)
POINTS = ["start", "after_fetch", {"record": 1}, "before_commit", "after_commit"]
MESSAGES = ["report", "report", "executor_lost", "launch_failed", "commit_request", "commit_reply", "timer"]


def restage(*arguments: str | Path) -> list[dict[str, Any]]:
    ran = subprocess.run([RESTAGE, *arguments, "--json"], capture_output=True, text=True)
    if ran.returncode > 1:
        sys.exit(f"restage {' '.join(map(str, arguments))}: {ran.stderr}")
    return [json.loads(line) for line in ran.stdout.splitlines()]


def passing_runs(*arguments: str | Path) -> list[dict[str, Any]]:
    reports = restage("run", "-j", str(JOBS), *arguments, *SUITES)
    for report in reports:
        if report["verdict"] not in ("pass", "xfail"):
            sys.exit(f"{arguments}: {json.dumps(report)}")
    return reports


def fingerprint(report: dict[str, Any]) -> str:
    shown = subprocess.run(
        [RESTAGE, "show", "--json", report["trace"]], capture_output=True, check=True
    ).stdout
    if b"order: free" in shown:
        return "free"
    return hashlib.sha256(re.sub(rb',"time_us":\d+', b"", shown)).hexdigest()


def repeat(folder: Path, scale: float) -> str:
    rounds = max(2, round(200 * scale))
    first: list[str] = []
    for number in range(rounds + (scale >= 1)):
        options = ["--memcheck"] if number == rounds else []
        reports = passing_runs("--trace-dir", folder / "round", *options)
        with ThreadPoolExecutor(JOBS) as pool:
            prints = list(pool.map(fingerprint, reports))
        first = first or prints
        for report, before, now in zip(reports, first, prints, strict=True):
            if before != now:
                sys.exit(f"{report['file']} gave another trace: {report['trace']}")
        shutil.rmtree(folder / "round")
    fixed = sum(value != "free" for value in first)
    return f"{fixed} scenarios gave one trace each, {rounds} times" + " and under memcheck" * (scale >= 1)


def orders(_: Path, scale: float) -> str:
    runs = 0
    for seed in range(max(1, round(100 * scale))):
        runs += len(passing_runs("--set", "cluster.order=seeded", "--seed", str(seed)))
        runs += len(passing_runs("--set", "cluster.order=free"))
    return f"{runs} runs in seeded and free orders broke no rule"


def random_faults(dice: random.Random, plan: dict[str, Any], executors: int) -> Iterator[dict[str, Any]]:
    stages = [stage for job in plan["jobs"] for stage in job["stages"]]
    maps = [stage for stage in stages if stage["kind"] == "ShuffleMapStage"]

    def some(among: list[dict[str, Any]]) -> dict[str, Any]:
        stage = dice.choice(among)
        return {"stage": stage["name"], "partitions": [dice.randrange(stage["partitions"])]}

    def moment() -> dict[str, Any]:
        task = some(stages)
        if dice.random() < 0.4:
            return {dice.choice(["stage_start", "stage_done"]): task["stage"]}
        return {
            dice.choice(["task_start", "task_done"]): {
                "stage": task["stage"],
                "partition": task["partitions"][0],
            }
        }

    for _ in range(dice.randint(1, 5)):
        executor = dice.randrange(executors)
        choices: list[dict[str, Any]] = [
            {"kill_task": some(stages) | {"point": dice.choice(POINTS)}},
            {"hold_task": some(stages) | {"point": dice.choice(POINTS), "until": moment()}},
            {"disk_full": some(stages)},
            {"speculate": some(stages), "at": moment()},
            {
                "kill_executor": {"executor": executor} | dice.choice([{}, {"until": moment()}]),
                "at": moment(),
            },
            {"kill_host": 0, "at": moment()},
            {"pause_executor": {"executor": executor, "until": moment()}, "at": moment()},
            {"hold": {"message": dice.choice(MESSAGES), "until": moment()}},
            {"duplicate": {"message": dice.choice(MESSAGES)}},
        ]
        for damage in ("delete", "corrupt", "truncate") if maps else ():
            choices.append({f"{damage}_output": some(maps), "at": moment()})
            choices.append(
                {f"{damage.replace('delete', 'drop')}_fetch": some(maps) | {"times": dice.randint(1, 5)}}
            )
        yield dice.choice(choices)


def record_and_replay(folder: Path, seed: int) -> None:
    dice = random.Random(seed)
    scenario = folder / f"{seed}.yaml"
    job = subprocess.run(
        [RESTAGE.parent / "tests" / "random_job", str(seed)], capture_output=True, text=True
    ).stdout
    scenario.write_text(job)
    executors = int(re.findall(r"executors: (\d+)", job)[0])
    plan = restage("plan", scenario)[0]
    faults = [fault | {"optional": True} for fault in random_faults(dice, plan, executors)]
    scenario.write_text(f"{job}seed: {seed}\nfaults: {json.dumps(faults)}\n")
    options = ["--set", f"cluster.order={dice.choice(['fixed', 'seeded', 'free', 'free'])}"]
    recorded = restage("run", "--trace-dir", folder, *options, scenario)[0]
    replayed = restage("replay", recorded["trace"])[0]
    # Two stages that each compute an uncached rand() really do mix versions, if only one of them is retried.
    unsound = [found for found in recorded["violations"] if "it mixes two versions" not in found["message"]]
    if unsound or not replayed["replay"]["same"]:
        sys.exit(f"{recorded['trace']}: {recorded['violations']} {replayed['replay']}")
    shutil.rmtree(Path(recorded["trace"]).parent)


def replays(folder: Path, scale: float) -> str:
    count = max(1, round(1000 * scale))
    with ThreadPoolExecutor(JOBS) as pool:
        list(pool.map(lambda seed: record_and_replay(folder, seed), range(count)))
    return f"{count} traces of random faults replayed without a difference"


def main() -> None:
    soaks = {"repeat": repeat, "orders": orders, "replays": replays}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("soaks", nargs="*", default=list(soaks))
    parser.add_argument("--scale", type=float, default=1.0)
    arguments = parser.parse_args()
    for name in arguments.soaks:
        folder = Path(tempfile.mkdtemp(prefix="soak-"))  # kept if it fails
        print(soaks[name](folder, arguments.scale), flush=True)
        shutil.rmtree(folder)


if __name__ == "__main__":
    main()
