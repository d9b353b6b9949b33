"""Tries the oracle and the search on the task-set scheduler, through `restage explore` with no file.

Usage: trials.py BUILD TRIAL [--runs N] [--mixes N] [--seed N] [--only SWITCH]

designs     with no switch, with each design alone and with all together, nothing is found
mixes       nor with designs mixed at random
undeclared  a design that is not declared is found, and each finding names its trait
mistakes    each mistake is found; each finding fails with the mistake on, and passes with it off
disguised   likewise under the designs nearest to the mistake, and under mixes
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

Json = dict[str, Any]
Outcome = tuple[list[str], str, list[str]]  # the switches, a summary, and any complaints

# The designs whose traits come closest to allowing each mistake. The rest get the mixes alone.
NEAR = {
    "failure-keeps-slot": ["exclude-and-abort", "resubmit-delay"],
    "one-executor": ["exclude-and-abort", "wait-for-executors"],
    "death-cancels-all": ["relaunch-running", "free-executor-deaths", "rerun-indeterminate-whole"],
    "restart-one-task": ["relaunch-running"],
    "failure-restarts-sibling": ["relaunch-running", "failures-by-set"],
    "dead-job-runs-on": ["relaunch-running", "leave-losers", "launch-after-loss"],
    "speculate-beside": ["relaunch-running"],
    "repair-awaits-straggler": ["launch-after-loss", "resubmit-delay", "never-check"],
    "abort-says-cancelled": ["abort-on-rollback", "exclude-and-abort"],
    "failures-never-cleared": ["free-executor-deaths", "lifelong-charges"],
    "one-failure-too-many": ["free-executor-deaths", "failures-by-set"],
    "denied-commit-counts": ["failures-by-set", "relaunch-running"],
    "every-failure-charges": ["charge-by-set", "lifelong-charges"],
    "unregister-by-partition": ["distrust-success", "believe-cancelled-readers", "believe-lost-readers"],
    "accept-lost-success": ["believe-lost-readers", "distrust-success"],
    "no-rollback": ["rerun-indeterminate-whole", "abort-on-rollback"],
    "rollback-keeps-cache": ["rerun-indeterminate-whole", "abort-on-rollback"],
    "blocks-outlive-executor": ["launch-after-loss"],
    "commit-right-kept": ["relaunch-running", "wait-for-executors"],
    "every-commit-granted": ["relaunch-running"],
}


class Trials:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options = options
        self.folder = folder
        self.restage = options.build.resolve() / "tests" / "restage_with_task_set"
        self.program = self.restage.with_name("task_set_scheduler")
        rows = [
            row.split("\t")
            for row in subprocess.check_output([self.program, "--list"], text=True).splitlines()
        ]
        self.traits = {name: traits for name, kind, traits in rows if kind == "design"}
        self.rules = {name: rule for name, kind, rule in rows if kind == "mistake"}

    def chosen(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if self.options.only in (None, name)]

    def mixes_of_designs(self, salt: str) -> list[list[str]]:
        draw = random.Random(f"{self.options.seed} {salt}")
        return [draw.sample(list(self.traits), draw.randint(2, 8)) for _ in range(self.options.mixes)]

    def start(self, switches: list[str], *arguments: object) -> subprocess.CompletedProcess[str]:
        # Only a program of its own can crash.
        scheduler = " ".join([f"'{self.program}'" if "crash" in switches else "task-set", *switches])
        command = [self.restage, *map(str, arguments), "--scheduler", scheduler]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)

    def explore(self, switches: list[str], *more: str) -> Json:
        options = self.options
        ran = self.start(switches, "explore", "--json", "--runs", options.runs, "--seed", options.seed, *more)
        if ran.returncode not in (0, 1):
            sys.exit(f"explore with {switches} exited with {ran.returncode}:\n{ran.stderr}")
        report: Json = json.loads(ran.stdout)
        return report

    def show(self, finding: Json) -> str:
        return f"{finding['rule']}: {finding['message']}\n{(self.folder / finding['scenario']).read_text()}"

    def sound(self, switches: list[str]) -> Outcome:
        report = self.explore(switches)
        complaints = [f"false alarm: {self.show(finding)}" for finding in report["findings"]]
        if report["runs"] < self.options.runs or report["failing_runs"]:
            complaints.append(f"{report['failing_runs']} of {report['runs']} schedules failed")
        return switches, f"{report['runs']} schedules", complaints

    def named(self, design: str) -> Outcome:
        traits = self.traits[design].split(",")
        declared = {"strict"}
        # One run may fit two traits, and names only one. Its author declares that one and searches again.
        while True:
            words = ("--first", "--design", ",".join(sorted(declared)))
            findings = self.explore([design, "--undeclared"], *words)["findings"]
            named = {trait for finding in findings for trait in finding["allowed_by"]}
            if named & set(traits) or named <= declared:
                break
            declared |= named
        complaints = [
            f"{traits} not named: {self.show(f)}" for f in findings if not set(traits) & set(f["allowed_by"])
        ]
        return self.outcome([design], findings, complaints)

    def found(self, mistake: str, designs: list[str]) -> Outcome:
        findings = self.explore([mistake, *designs], "--first")["findings"]
        complaints = []
        for finding in findings:
            if not finding["confirmed"]:
                complaints.append(f"not confirmed: {self.show(finding)}")
            broken = {finding["rule"], *finding["also_breaks"]}
            if not designs and not broken & set(self.rules[mistake].split(",")):
                complaints.append(f"expected {self.rules[mistake]}, not {self.show(finding)}")
            without = self.start(designs, "run", finding["scenario"])
            if without.returncode != 0:
                complaints.append(
                    f"fails with the mistake off: {self.show(finding)}{without.stdout}{without.stderr}"
                )
        return self.outcome([mistake, *designs], findings, complaints)

    @staticmethod
    def outcome(switches: list[str], findings: list[Json], complaints: list[str]) -> Outcome:
        summary = ", ".join(f"{finding['rule']} at run {finding['run']}" for finding in findings)
        return switches, summary, complaints if findings else ["not found"]

    def designs(self) -> Iterator[Outcome]:
        if not self.options.only:
            yield self.sound([])
            yield self.sound(list(self.traits))
        for design in self.chosen(self.traits):
            yield self.sound([design])

    def mixes(self) -> Iterator[Outcome]:
        return (self.sound(mix) for mix in self.mixes_of_designs("alone"))

    def undeclared(self) -> Iterator[Outcome]:
        return (self.named(design) for design in self.chosen(self.traits) if self.traits[design])

    def mistakes(self) -> Iterator[Outcome]:
        return (self.found(mistake, []) for mistake in self.chosen(self.rules))

    def disguised(self) -> Iterator[Outcome]:
        for mistake in self.chosen(self.rules):
            for designs in ([NEAR[mistake]] if mistake in NEAR else []) + self.mixes_of_designs(mistake):
                yield self.found(mistake, designs)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("build", type=Path)
    parser.add_argument("trial", choices=["designs", "mixes", "undeclared", "mistakes", "disguised"])
    parser.add_argument("--runs", type=int, default=5000)
    parser.add_argument("--mixes", type=int, default=0)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only")
    options = parser.parse_args()
    outcomes = []
    with tempfile.TemporaryDirectory() as folder:
        for switches, summary, complaints in getattr(Trials(options, Path(folder)), options.trial)():
            print("FAIL" if complaints else "ok  ", " ".join(switches) or "(no switch)", "-", summary)
            print("".join(f"{complaint}\n" for complaint in complaints), end="", flush=True)
            outcomes.append(not complaints)
    print(f"{options.trial}: {outcomes.count(True)} passed, {outcomes.count(False)} failed")
    return 0 if outcomes and all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
