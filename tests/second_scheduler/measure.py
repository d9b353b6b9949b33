#!/usr/bin/env python3
"""Judges restage on scheduler.py: no alarm while it is sound, and a finding for each mistake."""

import argparse
import json
import shlex
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from mistakes import MISTAKES

HERE = Path(__file__).resolve().parent
SCENARIOS = [
    HERE.parents[1] / "scenarios" / name for name in ("example.yaml", "recovery", "known-bugs", "operators")
]


def restage(program: str, arguments: list[object], mistake: str | None = None) -> list[dict[str, Any]]:
    scheduler = [sys.executable, "-BS", str(HERE / "scheduler.py"), *([mistake] if mistake else [])]
    command = [program, *map(str, arguments), "--json", "-j", "1", "--scheduler", shlex.join(scheduler)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if not done.stdout:
        sys.exit(f"{shlex.join(command)} gave no report:\n{done.stderr}")
    return [json.loads(line) for line in done.stdout.splitlines()]


def simulate(options: argparse.Namespace, files: list[Path]) -> list[dict[str, Any]]:
    return restage(options.restage, ["run", *files, "--on", "sim", "--trace-dir", options.out])


def scenarios(options: argparse.Namespace) -> bool:
    """Only the oracle counts here, since `expect` describes the built-in scheduler's choices."""
    reports = simulate(options, SCENARIOS)
    judged = [each for each in reports if "needs a scheduler that handles" not in (each.get("error") or "")]
    alarms = [each for each in judged if each["violations"] or each["verdict"] in ("error", "inconclusive")]
    for each in alarms:
        print(f"ALARM {each['file']}: {each['violations'] or each['error']}")
    print(f"{len(alarms)} alarms in {len(judged)} scenarios; {len(reports) - len(judged)} need newer events")
    return not alarms


def explore(options: argparse.Namespace, runs: int, mistake: str | None = None) -> dict[str, Any]:
    arguments: list[object] = ["explore", "--first", "--runs", options.runs or runs, "--seed", options.seed]
    arguments += ["--out", options.out / (mistake or "sound"), *(["--uniform"] if options.uniform else [])]
    return restage(options.restage, arguments, mistake)[0]


def sound(options: argparse.Namespace) -> bool:
    report = explore(options, 20_000)
    for finding in report["findings"]:
        print(f"ALARM {finding['scenario']}: {finding['message']}")
    print(f"{report['verdict']} after {report['runs']} schedules")
    return bool(report["verdict"] == "pass")


def mistakes(options: argparse.Namespace) -> bool:
    """A finding counts only if its scenario passes with the mistake off."""
    names, found = options.names or list(MISTAKES), []
    for name in names:
        report = explore(options, 5_000, name)
        if not report["findings"]:
            print(f"{name:28} missed in {report['runs']}", flush=True)
            continue
        finding = report["findings"][0]
        control = simulate(options, [finding["scenario"]])[0]
        if control["verdict"] == "pass":
            found.append(finding["run"])
        note = "" if control["verdict"] == "pass" else "  FAILS WITH THE MISTAKE OFF"
        note += "" if finding["confirmed"] else "  not confirmed"
        print(f"{name:28} {finding['run']:5} {finding['rule']}{note}", flush=True)
    print(
        f"found {len(found)} of {len(names)}" + (f", median {statistics.median(found)} runs" if found else "")
    )
    return len(found) == len(names)


def main() -> int:
    checks = {check.__name__: check for check in (scenarios, sound, mistakes)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("restage", help="the program to judge")
    parser.add_argument("check", choices=checks)
    parser.add_argument("names", nargs="*", metavar="MISTAKE", help="by default, all of them")
    parser.add_argument("--uniform", action="store_true", help="use the unguided search")
    parser.add_argument("--runs", type=int, help="by default 20,000 when sound, and 5,000 for a mistake")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, help="keep findings and traces here")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        options.out = options.out or Path(scratch)
        options.out.mkdir(parents=True, exist_ok=True)
        return 0 if checks[options.check](options) else 1


if __name__ == "__main__":
    sys.exit(main())
