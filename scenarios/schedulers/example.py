#!/usr/bin/env python3
"""A complete scheduler for restage, written for reading and for changing.

    restage run scenarios/recovery --scheduler "python3 scenarios/schedulers/example.py"

After every event it works out afresh what the running jobs need, which is slow and hard to get wrong.
docs/schedulers.md gives the protocol.
"""

import json
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, NamedTuple

Json = dict[str, Any]


class Part(NamedTuple):
    """A partition of a stage, or of a dataset."""

    name: str
    partition: int


@dataclass
class Reads:
    """Where the narrow lineage of a partition ends."""

    shuffles: set[str] = field(default_factory=set)
    blocks: list[Part] = field(default_factory=list)
    indeterminate: bool = False


@dataclass(eq=False)
class Attempt:
    """A launch and, once it has succeeded, the copy of its output."""

    part: Part
    number: int
    executor: int
    incarnation: int
    indeterminate: bool
    era: int  # how often its stage had been charged when it started
    may_be_copied: bool
    may_commit: bool = False

    def id(self) -> Json:
        return {"stage": self.part.name, "partition": self.part.partition, "attempt": self.number}

    def is_named_by(self, message: Json) -> bool:
        return self.part == part_of(message) and self.number == message["attempt"]


class Status(Enum):
    ALIVE = auto()
    REPLACING = auto()  # lost, and its successor is on the way
    UNREACHABLE = auto()  # lost, with no word yet of a successor
    GONE = auto()


def part_of(message: Json) -> Part:
    return Part(message["stage"], message["partition"])


def narrow_parents(dependency: Json, child: Json, parent: Json, partition: int) -> range:
    children, parents = child["partitions"], parent["partitions"]
    if dependency["kind"] == "coalesce":
        return range(partition * parents // children, (partition + 1) * parents // children)
    first = partition - dependency.get("offset", 0)
    return range(max(first, 0), min(first + 1, parents))


class Scheduler:
    def __init__(self, setup: Json) -> None:
        self.policy: Json = setup["policy"]
        self.cluster: Json = setup["cluster"]
        self.datasets: dict[str, Json] = {dataset["name"]: dataset for dataset in setup["datasets"]}
        self.stages: dict[str, Json] = {stage["name"]: stage for stage in setup["stages"]}  # parents first
        self.pins: dict[Part, list[int]] = {part_of(pin): pin["executors"] for pin in self.cluster["pins"]}
        self.executors = range(self.cluster["executors"])
        self.status = [Status.ALIVE for _ in self.executors]
        self.incarnations = [0 for _ in self.executors]
        self.jobs: dict[str, set[int]] = {}  # the running ones, with the partitions that they ask for
        self.succeeded_jobs: set[str] = set()
        self.live: list[Attempt] = []
        self.registered: dict[Part, Attempt] = {}
        self.last_registered: dict[Part, Attempt] = {}
        self.holders: defaultdict[Part, list[int]] = defaultdict(list)  # of each cache block
        self.launches: Counter[Part] = Counter()
        self.failures: Counter[Part] = Counter()
        self.charges: Counter[str] = Counter()
        self.eras: Counter[str] = Counter()
        self.checks: Counter[str] = Counter()  # asked for and not yet answered
        self.exhausted: dict[str, tuple[str, str]] = {}  # stages at a limit, with the reason and a message
        self.timers = 0
        self.timer_set = False
        self.commands: list[Json] = []

    def step(self, event: Json) -> list[Json]:
        self.commands = []
        getattr(self, "on_" + event["event"])(event)
        self.abort_hopeless_jobs()
        self.fill_free_cores()
        if self.policy["speculation"] and not self.timer_set and any(a.may_be_copied for a in self.live):
            self.timer_set = True
            self.timers += 1
            self.command("set_timer", number=self.timers, delay=100)
        return self.commands

    def command(self, name: str, **fields: object) -> None:
        self.commands.append({"event": name, **fields})

    # Lineage

    def is_map(self, stage: str) -> bool:
        return bool(self.stages[stage]["kind"] == "map")

    def parts(self, stage: str) -> list[Part]:
        """All of a map stage, or what the running job of a result stage asks for."""
        if self.is_map(stage):
            return [Part(stage, partition) for partition in range(self.stages[stage]["partitions"])]
        return [Part(stage, partition) for partition in sorted(self.jobs.get(stage, set()))]

    def is_complete(self, stage: str) -> bool:
        return all(part in self.registered for part in self.parts(stage))

    def walk(self, start: Part, use_cache: bool) -> Reads:
        reads = Reads()
        seen: set[Part] = set()
        unwalked = [start]
        while unwalked:
            piece = unwalked.pop()
            dataset = self.datasets[piece.name]
            if piece in seen or dataset["checkpoint_stage"] in self.succeeded_jobs:
                continue
            seen.add(piece)
            if use_cache and self.holders.get(piece):
                reads.blocks.append(piece)
                continue
            reads.indeterminate |= dataset["declared_indeterminate"]
            for dependency in reversed(dataset["dependencies"]):
                if dependency["kind"] == "shuffle":
                    reads.shuffles.add(dependency["stage"])
                    continue
                parent = self.datasets[dependency["parent"]]
                read = narrow_parents(dependency, dataset, parent, piece.partition)
                unwalked += [Part(parent["name"], partition) for partition in reversed(read)]
        return reads

    def reads(self, part: Part, use_cache: bool = True) -> Reads:
        return self.walk(Part(self.stages[part.name]["dataset"], part.partition), use_cache)

    def attempts_at(self, part: Part) -> list[Attempt]:
        return [attempt for attempt in self.live if attempt.part == part]

    def waiting(self, stage: str) -> list[Part]:
        return [p for p in self.parts(stage) if p not in self.registered and not self.attempts_at(p)]

    def needed_stages(self, jobs: set[str]) -> list[str]:
        """Repair is lazy: a shuffle is needed only if a partition that is waiting to start reads it."""
        needed = set(jobs)
        for stage in reversed(self.stages):
            if stage in needed:
                for part in self.waiting(stage):
                    needed |= {s for s in self.reads(part).shuffles if not self.is_complete(s)}
        return [stage for stage in self.stages if stage in needed]

    def stages_of_running_jobs(self) -> set[str]:
        stages = set(self.jobs)
        datasets = {self.stages[job]["dataset"] for job in self.jobs}
        for name in reversed(self.datasets):
            for dependency in self.datasets[name]["dependencies"] if name in datasets else ():
                datasets.add(dependency["parent"])
                if dependency["kind"] == "shuffle":
                    stages.add(dependency["stage"])
        return stages

    # Launching

    def is_ready(self, reads: Reads) -> bool:
        return all(self.is_complete(stage) and not self.checks[stage] for stage in reads.shuffles)

    def load(self, executor: int) -> int:
        return sum(attempt.executor == executor for attempt in self.live)

    def host(self, executor: int) -> int:
        return executor % int(self.cluster["hosts"])

    def starting_from(self, executor: int) -> list[int]:
        return [*self.executors[executor:], *self.executors[:executor]]

    def holder(self, block: Part, preferred: int) -> int:
        return preferred if preferred in self.holders[block] else self.holders[block][0]

    def pinned(self, part: Part) -> int | None:
        return next(iter(self.pins.get(part, [])[self.launches[part] :]), None)

    def places_for(self, part: Part, reads: Reads) -> list[int]:
        home = self.pinned(part)
        if home is None:
            if self.cluster["placement"] == "any":
                return list(self.executors)
            home = part.partition % len(self.executors)
            home = self.holder(reads.blocks[0], home) if reads.blocks else home
        return [e for e in self.starting_from(home) if self.status[e] in (Status.ALIVE, Status.REPLACING)][:1]

    def fill_free_cores(self) -> None:
        for stage in self.needed_stages(set(self.jobs)):
            # A stage that is being checked waits for the answer, so that its losses are repaired together.
            for part in [] if self.checks[stage] else self.waiting(stage):
                reads = self.reads(part)
                for executor in self.places_for(part, reads) if self.is_ready(reads) else []:
                    if self.status[executor] is Status.ALIVE and self.load(executor) < self.cluster["cores"]:
                        self.launch(part, executor, speculative=False)
                        break

    def launch(self, part: Part, executor: int, speculative: bool) -> None:
        attempt = Attempt(
            part,
            self.launches[part],
            executor,
            self.incarnations[executor],
            indeterminate=self.reads(part, use_cache=False).indeterminate,
            era=self.eras[part.name],
            may_be_copied=not speculative,
        )
        self.launches[part] += 1
        self.live.append(attempt)
        blocks = [
            {"dataset": block.name, "partition": block.partition, "executor": self.holder(block, executor)}
            for block in self.reads(part).blocks
        ]
        where = {"executor": executor, "incarnation": attempt.incarnation}
        self.command("launch", **attempt.id(), **where, speculative=speculative, blocks=blocks)

    def cancel(self, attempts: list[Attempt]) -> None:
        for attempt in attempts:
            self.live.remove(attempt)
            self.command("cancel_task", **attempt.id())

    # Speculation

    def least_busy_other_than(self, executor: int) -> int | None:
        others = [e for e in self.starting_from(executor)[1:] if self.status[e] is Status.ALIVE]
        others.sort(key=lambda e: (self.load(e), self.host(e) == self.host(executor)))
        return others[0] if others else None

    def start_copy(self, original: Attempt, executor: int | None) -> None:
        part = original.part
        original.may_be_copied = False
        if executor is None:
            executor = self.pinned(part)
        if executor is None:
            executor = self.least_busy_other_than(original.executor)
        if executor is None or self.status[executor] is not Status.ALIVE:
            return
        if len(self.attempts_at(part)) == 1 and self.is_ready(self.reads(part)):
            self.launch(part, executor, speculative=True)

    def on_timer_fired(self, event: Json) -> None:
        if self.timer_set and event["number"] == self.timers:
            self.timer_set = False
            for straggler in [attempt for attempt in self.live if attempt.may_be_copied]:
                self.start_copy(straggler, None)

    def on_speculate(self, event: Json) -> None:
        for original in self.attempts_at(part_of(event))[:1]:
            self.start_copy(original, event["executor"])

    # Jobs

    def on_job_submitted(self, event: Json) -> None:
        job = event["stage"]
        self.jobs[job] = set(event["partitions"] or range(self.stages[job]["partitions"]))
        self.finish_if_complete(job)

    def on_job_cancelled(self, event: Json) -> None:
        if event["stage"] in self.jobs:
            self.abort(event["stage"], "cancelled", "the job was cancelled")

    def finish_if_complete(self, job: str) -> None:
        if self.is_complete(job):
            self.command("job_succeeded", stage=job)
            self.succeeded_jobs.add(job)
            self.end_job(job)

    def abort(self, job: str, reason: str, text: str) -> None:
        self.command("job_aborted", stage=job, reason=reason, text=text)
        self.registered = {part: copy for part, copy in self.registered.items() if part.name != job}
        self.end_job(job)

    def end_job(self, job: str) -> None:
        del self.jobs[job]
        in_use = self.stages_of_running_jobs()
        self.cancel([attempt for attempt in self.live if attempt.part.name not in in_use])

    def abort_hopeless_jobs(self) -> None:
        for job in list(self.jobs):
            if all(status is Status.GONE for status in self.status):
                self.abort(job, "no_executors", "no executor is left")
            elif self.exhausted and (hit := [s for s in self.needed_stages({job}) if s in self.exhausted]):
                self.abort(job, *self.exhausted[hit[0]])
        for stage in self.exhausted:
            self.charges[stage] = 0
            self.failures = Counter({part: n for part, n in self.failures.items() if part.name != stage})
        self.exhausted.clear()

    # Reports

    def live_attempt(self, message: Json) -> Attempt | None:
        """None for a zombie, a cancelled attempt or a repeated report."""
        return next((attempt for attempt in self.live if attempt.is_named_by(message)), None)

    def end_attempt(self, report: Json) -> Attempt | None:
        if attempt := self.live_attempt(report):
            self.live.remove(attempt)
        return attempt

    def on_task_succeeded(self, event: Json) -> None:
        if not (attempt := self.end_attempt(event)):
            return
        part, stage = attempt.part, attempt.part.name
        for block in event["blocks"]:
            holders = self.holders[Part(block["dataset"], block["partition"])]
            if block["executor"] not in holders:
                holders.append(block["executor"])
        replaced = self.last_registered.get(part)
        self.registered[part] = self.last_registered[part] = attempt
        self.failures[part] = 0
        self.command("register", **attempt.id())
        self.cancel(self.attempts_at(part))
        if self.is_complete(stage):
            self.charges[stage] = 0
        if not self.is_map(stage):
            self.finish_if_complete(stage)
        elif replaced and (replaced.indeterminate or attempt.indeterminate):
            self.roll_back_readers_of(stage)

    def roll_back_readers_of(self, changed: str) -> None:
        stale = {changed}
        for stage in self.stages:
            for part in self.parts(stage):
                if self.reads(part, use_cache=False).shuffles & stale:
                    stale.add(stage)
                    self.cancel(self.attempts_at(part))
                    if part in self.registered:
                        self.unregister(self.registered[part], "rollback")
        for block, holders in self.holders.items():
            if self.walk(block, use_cache=False).shuffles & stale:
                holders.clear()

    def on_commit_requested(self, event: Json) -> None:
        attempt = self.live_attempt(event)
        if attempt and not any(other.may_commit for other in self.attempts_at(attempt.part)):
            attempt.may_commit = True
        asker = {key: event[key] for key in ("stage", "partition", "attempt")}
        self.command("commit_reply", **asker, granted=bool(attempt and attempt.may_commit))

    def count_failure(self, part: Part, cause: str) -> None:
        self.failures[part] += 1
        if self.failures[part] >= self.policy["max_task_failures"]:
            task = f"task {part.name}[{part.partition}]"
            text = f"{task} failed {self.failures[part]} times (max_task_failures); last failure: {cause}"
            self.exhausted.setdefault(part.name, ("task_failures", text))

    def on_task_failed(self, event: Json) -> None:
        if not (attempt := self.end_attempt(event)):
            return
        cause = event.get("text", event["reason"])
        if event["reason"] == "fatal":
            self.exhausted.setdefault(attempt.part.name, ("fatal", cause))
        elif event["reason"] not in ("commit_denied", "cancelled"):
            self.count_failure(attempt.part, cause)

    def on_cache_missed(self, event: Json) -> None:
        for block in event["blocks"] if self.end_attempt(event) else []:
            piece = Part(block["dataset"], block["partition"])
            self.holders[piece] = [holder for holder in self.holders[piece] if holder != block["executor"]]

    # Lost outputs

    def registered_copy(self, named: Json) -> Attempt | None:
        """None unless that very copy is registered: late news must not cost a newer one."""
        copy = self.registered.get(part_of(named))
        return copy if copy and copy.is_named_by(named) else None

    def map_outputs(self) -> Iterator[Attempt]:
        return (copy for copy in list(self.registered.values()) if self.is_map(copy.part.name))

    def unregister(self, copy: Attempt, reason: str) -> None:
        del self.registered[copy.part]
        self.command("unregister", **copy.id(), reason=reason)

    def charge(self, reader: Attempt) -> None:
        """However many tasks of one attempt at a stage fail, the stage has failed once."""
        stage = reader.part.name
        if reader.era == self.eras[stage]:
            self.eras[stage] += 1
            self.charges[stage] += 1
            if self.charges[stage] >= self.policy["max_stage_attempts"]:
                text = f"stage {stage} failed {self.charges[stage]} times (max_stage_attempts)"
                self.exhausted.setdefault(stage, ("stage_attempts", text))

    def are_neighbours(self, one: Attempt, other: Attempt) -> bool:
        if self.policy["recovery"] == "host":
            return self.host(one.executor) == self.host(other.executor)
        return (one.executor, one.incarnation) == (other.executor, other.incarnation)

    def on_fetch_failed(self, event: Json) -> None:
        if not (reader := self.end_attempt(event)):
            return
        if failed := self.registered_copy(event["copy"]):
            self.charge(reader)
            self.unregister(failed, "fetch_failed")
        if self.policy["recovery"] == "precise":
            self.checks[event["copy"]["stage"]] += 1
            self.command("check_outputs", stage=event["copy"]["stage"])
        elif failed:
            for copy in self.map_outputs():
                if self.are_neighbours(copy, failed):
                    self.unregister(copy, "collateral")

    def on_outputs_checked(self, event: Json) -> None:
        self.checks[event["stage"]] = max(self.checks[event["stage"]] - 1, 0)
        for named in event["copies"]:
            if copy := self.registered_copy(named):
                self.unregister(copy, "found_missing")

    # Executors

    def lose(self, executor: int, incarnation: int, counted: bool = False, files_lost: bool = False) -> None:
        if incarnation >= self.incarnations[executor]:
            self.incarnations[executor] = incarnation
            if self.status[executor] is Status.ALIVE:
                self.status[executor] = Status.UNREACHABLE
                for attempt in [a for a in self.live if a.executor == executor]:
                    self.live.remove(attempt)
                    if counted:
                        self.count_failure(attempt.part, "its executor was lost")
                for holders in self.holders.values():
                    holders[:] = [holder for holder in holders if holder != executor]
        # The executor and its files are two losses, and the second is no repeat of the first.
        if files_lost or not self.policy["shuffle_service"]:
            for copy in self.map_outputs():
                if copy.executor == executor and copy.incarnation <= incarnation:
                    self.unregister(copy, "executor_lost")

    def on_executor_lost(self, event: Json) -> None:
        executor = event["executor"]
        self.lose(executor, event["incarnation"], counted=True, files_lost=event["files_lost"])
        if event["incarnation"] == self.incarnations[executor] and self.status[executor] is not Status.GONE:
            self.status[executor] = Status.REPLACING if event["replaced"] else Status.GONE

    def on_executor_silent(self, event: Json) -> None:
        self.lose(event["executor"], event["incarnation"])

    on_launch_failed = on_executor_silent

    def on_executor_added(self, event: Json) -> None:
        executor = event["executor"]
        if event["incarnation"] > self.incarnations[executor]:
            self.lose(executor, event["incarnation"] - 1)
            self.incarnations[executor] = event["incarnation"]
            self.status[executor] = Status.ALIVE


def main() -> None:
    for line in sys.stdin:
        message = json.loads(line)
        if message["step"] == 0:  # a new run
            scheduler = Scheduler(message)
        commands = scheduler.step(message) if message["step"] else []
        print(json.dumps({"step": message["step"], "commands": commands}), flush=True)


if __name__ == "__main__":
    main()
