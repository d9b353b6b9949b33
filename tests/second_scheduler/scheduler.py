#!/usr/bin/env python3
"""A scheduler in the manner of Dask's, written from the manual alone. Usage: scheduler.py [MISTAKE...]

Every task is a small state machine, and reference counts say which are wanted. A job holds its result tasks,
and a wanted task holds the shuffles that it reads until it has an output. An event marks the tasks that it
touches. They are then settled, readers first: one that nobody holds is cancelled, and a wanted one with no
output is queued.

So a lost output is repaired as soon as that is known, even if its readers are all running (`eager-repair`).
A fetch failure condemns the copy that it names, and nobody is asked about the others (`no-checks`).
"""

import json
import sys
from collections.abc import Callable
from dataclasses import dataclass

from graph import Attempt, Block, Message, Plan, Stage, Task, narrow_lineage, read_graph
from mistakes import MISTAKES

GREETING = {"design": ["eager-repair", "no-checks"], "handles": ["cache_rollback"]}
STRAGGLER_DELAY = 100


@dataclass(slots=True)
class Executor:
    host: int
    incarnation: int = 0
    alive: bool = True
    gone: bool = False  # for good
    busy: int = 0


class Scheduler:
    def __init__(self, header: Message, mistakes: frozenset[str]) -> None:
        self.mistakes = mistakes
        self.policy: Message = header["policy"]
        cluster = header["cluster"]
        count, hosts = cluster["executors"], cluster["hosts"]
        host_of = cluster.get("executor_hosts") or [number % hosts for number in range(count)]
        if "hosts-in-runs" in mistakes:
            host_of = sorted(host_of)
        self.executors = [Executor(host) for host in host_of]
        self.cores: int = cluster["cores"]
        self.fixed_placement: bool = cluster["placement"] == "fixed"
        self.datasets, self.stages = read_graph(header)
        self.tasks = [task for stage in self.stages.values() for task in stage.tasks]
        self.jobs: dict[Stage, list[Task]] = {}
        self.blocks: dict[Block, list[int]] = {}  # with the executors that hold each
        self.first_reported: dict[Block, int] = {}
        self.marked: dict[Stage, set[Task]] = {}
        self.queue: set[Task] = set()
        self.commands: list[Message] = []
        self.clock = 0  # counts launches
        self.timer = 0
        self.timer_pending = False
        self.handlers: dict[str, Callable[[Message], None]] = {
            "job_submitted": self.on_job_submitted,
            "job_cancelled": self.on_job_cancelled,
            "task_succeeded": self.on_task_succeeded,
            "task_failed": self.on_task_failed,
            "fetch_failed": self.on_fetch_failed,
            "cache_missed": self.on_cache_missed,
            "commit_requested": self.on_commit_requested,
            "executor_lost": self.on_process_lost,
            "launch_failed": self.on_process_lost,
            "executor_silent": self.on_process_lost,
            "executor_added": self.on_executor_added,
        }

    def step(self, event: Message) -> list[Message]:
        self.commands = []
        kind = event["event"]
        if kind in self.handlers:
            self.handlers[kind](event)
        self.end_jobs()
        self.settle()
        self.dispatch()
        if kind == "speculate":
            self.speculate(self.task_of(event), event.get("executor"))
        if kind == "timer_fired":
            self.on_timer_fired(event)
        else:
            self.watch_for_stragglers()
        return self.commands

    # Reference counts

    def mark(self, task: Task) -> None:
        self.marked.setdefault(task.stage, set()).add(task)

    def replan(self) -> None:
        """Lineage stops elsewhere now."""
        for task in self.tasks:
            if task.live or task in self.queue:
                self.mark(task)

    def plan(self, task: Task) -> Plan:
        plan = Plan()
        for block in narrow_lineage(task.root, self.blocks):
            if block in self.blocks:
                plan.blocks[block] = self.blocks[block][0]
            else:
                plan.shuffles.update(block[0].shuffles)
        return plan

    def settle(self) -> None:
        while self.marked:
            stage = max(self.marked, key=lambda each: each.index)
            for task in sorted(self.marked.pop(stage), key=lambda each: each.partition):
                self.settle_task(task)

    def settle_task(self, task: Task) -> None:
        holds: set[Stage] = set()
        if task.output or not (task.asked or task.stage.holders):
            self.cancel(task)
            self.queue.discard(task)
            if "abort-leaks-holds" in self.mistakes and not task.output and not task.stage.is_map:
                return
        elif task.live:
            holds = holds.union(*(attempt.plan.shuffles for attempt in task.live.values()))
            holds &= self.plan(task).shuffles  # a retry would not read the rest
        else:
            task.plan = self.plan(task)
            holds = task.plan.shuffles
            self.queue.add(task)
        for stage in holds ^ task.holds:
            was_held = stage.holders > 0
            stage.holders += 1 if stage in holds else -1
            assert stage.holders >= 0
            if was_held != (stage.holders > 0):
                self.marked[stage] = set(stage.tasks)
        task.holds = holds

    # Attempts and outputs

    def task_of(self, message: Message) -> Task:
        task: Task = self.stages[message["stage"]].tasks[message["partition"]]
        return task

    def block_of(self, message: Message) -> Block:
        return self.datasets[message["dataset"]], message["partition"]

    def end(self, attempt: Attempt) -> None:
        task = attempt.task
        del task.live[attempt.number]
        self.executors[attempt.executor].busy -= 1
        if task.committer == attempt.number or "loser-frees-right" in self.mistakes:
            task.committer = None
        self.mark(task)

    def take_report(self, event: Message) -> Attempt | None:
        """Ends the attempt that reports, and returns it, if it was live."""
        attempt = self.task_of(event).live.get(event["attempt"])
        if attempt:
            self.end(attempt)
        return attempt

    def cancel(self, task: Task) -> None:
        for attempt in list(task.live.values()):
            self.commands.append(attempt.command("cancel_task"))
            self.end(attempt)
            if "loser-keeps-core" in self.mistakes and task.output:
                self.executors[attempt.executor].busy += 1

    def clear_output(self, task: Task) -> None:
        if task.output:
            task.output = None
            task.stage.missing += 1
            self.mark(task)

    def unregister(self, task: Task, reason: str) -> None:
        if task.output:
            self.commands.append(task.output.command("unregister", reason=reason))
            self.clear_output(task)

    def map_outputs(self) -> list[Attempt]:
        return [task.output for task in self.tasks if task.output and task.stage.is_map]

    def on_task_succeeded(self, event: Message) -> None:
        attempt = self.take_report(event)
        blocks = [self.block_of(each) for each in event.get("blocks", [])]
        if not attempt:
            if "dead-attempt-caches" in self.mistakes:
                self.add_blocks(blocks, event["executor"])
            return
        task, stage = attempt.task, attempt.task.stage
        attempt.digest = event.get("digest")
        changed = {block for block in blocks if self.replaces_block(attempt, block)}
        if changed and self.roll_back_blocks(changed, task):
            return
        self.add_blocks(blocks, attempt.executor)
        self.commands.append(attempt.command("register"))
        old, task.output, task.last_output = task.last_output, attempt, attempt
        stage.missing -= 1
        if not stage.missing:
            stage.charges = 0
        if "success-keeps-failures" not in self.mistakes:
            task.failures = 0
        self.cancel(task)
        if stage.is_map and old and self.replaces_output(attempt, old):
            self.roll_back({stage})

    def on_task_failed(self, event: Message) -> None:
        attempt = self.take_report(event)
        if not attempt:
            return
        task = attempt.task
        if "twin-failure-requeues" in self.mistakes:
            self.queue.add(task)
        if event["reason"] == "fatal":
            self.give_up(task.stage, "fatal", event.get("text", ""))
        elif event["reason"] not in ("commit_denied", "cancelled"):
            self.count_failures([task], event.get("text", ""))

    def on_fetch_failed(self, event: Message) -> None:
        reader = self.take_report(event)
        source = self.task_of(event["copy"])
        copy = source.output
        if not reader or not copy or copy.number != event["copy"].get("attempt"):
            return
        self.unregister(source, "fetch_failed")
        for other in self.map_outputs():
            if self.falls_with(copy, other):
                self.unregister(other.task, "collateral")
        stage = source.stage if "producer-is-charged" in self.mistakes else reader.task.stage
        if reader.launched_at > stage.charged_at:
            stage.charged_at = self.clock
            stage.charges += 1
            if stage.charges >= self.policy["max_stage_attempts"]:
                self.give_up(stage, "stage_attempts", event.get("text", ""))

    def falls_with(self, copy: Attempt, other: Attempt) -> bool:
        if self.policy["recovery"] == "host":
            return self.executors[copy.executor].host == self.executors[other.executor].host
        same_process = (copy.executor, copy.incarnation) == (other.executor, other.incarnation)
        return same_process and self.policy["recovery"] == "executor"

    def on_commit_requested(self, event: Message) -> None:
        task, number = self.task_of(event), event["attempt"]
        granted = number in task.live and task.committer in (None, number)
        if granted:
            task.committer = number
        names = {key: event[key] for key in ("stage", "partition", "attempt")}
        self.commands.append({"event": "commit_reply", "granted": granted} | names)

    # Cache blocks

    def add_blocks(self, blocks: list[Block], executor: int) -> None:
        for block in blocks:
            self.first_reported.setdefault(block, self.clock)
            holders = self.blocks.setdefault(block, [])
            if executor not in holders:
                holders.append(executor)
        if blocks:
            self.replan()

    def forget_block(self, block: Block, executor: int) -> None:
        holders = self.blocks.get(block, [])
        if executor in holders:
            holders.remove(executor)
            if not holders:
                del self.blocks[block]

    def on_cache_missed(self, event: Message) -> None:
        if self.take_report(event):
            for each in event["blocks"]:
                self.forget_block(self.block_of(each), each["executor"])
                if "miss-forgets-all-holders" in self.mistakes:
                    self.blocks.pop(self.block_of(each), None)
            self.replan()

    # Rollback

    def is_indeterminate(self, root: Block) -> bool:
        return any(dataset.indeterminate for dataset, _ in narrow_lineage(root))

    def replaces_output(self, new: Attempt, old: Attempt) -> bool:
        if new.digest and old.digest:
            return new.digest != old.digest
        return new.indeterminate or (old.indeterminate and "only-new-copy-judged" not in self.mistakes)

    def replaces_block(self, attempt: Attempt, block: Block) -> bool:
        reported_before = attempt.launched_at > self.first_reported.get(block, self.clock)
        return reported_before and self.is_indeterminate(block)

    def discard(self, task: Task) -> None:
        self.cancel(task)
        spared = "take-spares-early-rounds" in self.mistakes and not task.in_latest_round
        if task.stage.is_map or (task.asked and not spared):
            self.unregister(task, "rollback")

    def roll_back(self, sources: set[Stage]) -> set[Task]:
        """Discards all that derives from the shuffles of these stages, and returns those tasks."""
        past_checkpoints = "rollback-crosses-checkpoint" in self.mistakes

        def derives(root: Block) -> bool:
            lineage = narrow_lineage(root, past_checkpoints=past_checkpoints)
            return any(not sources.isdisjoint(dataset.shuffles) for dataset, _ in lineage)

        outdated = set()
        for task in self.tasks:
            if derives(task.root):
                outdated.add(task)
                self.discard(task)
                if task.stage.is_map and "rollback-one-level" not in self.mistakes:
                    sources.add(task.stage)
        if "rollback-keeps-blocks" not in self.mistakes:
            self.blocks = {block: holders for block, holders in self.blocks.items() if not derives(block)}
        self.replan()
        return outdated

    def roll_back_blocks(self, changed: set[Block], reporter: Task) -> bool:
        """Discards what used the old blocks. Returns whether the reporter's own input went with it."""
        for block in list(self.blocks):
            if not changed.isdisjoint(narrow_lineage(block)):
                del self.blocks[block]
        sources = set()
        for task in self.tasks:
            if task is not reporter and not changed.isdisjoint(narrow_lineage(task.root)):
                self.discard(task)
                if task.stage.is_map and task.last_output:
                    sources.add(task.stage)
        return reporter in self.roll_back(sources)

    # Executors

    def on_executor_added(self, event: Message) -> None:
        executor = self.executors[event["executor"]]
        revives = "late-add-revives" in self.mistakes and event["incarnation"] == executor.incarnation
        if event["incarnation"] > executor.incarnation or revives:
            executor.incarnation, executor.alive = event["incarnation"], True

    def on_process_lost(self, event: Message) -> None:
        number, incarnation = event["executor"], event["incarnation"]
        executor = self.executors[number]
        files_lost = event.get("files_lost", not self.policy["shuffle_service"])
        ended = []
        if incarnation >= executor.incarnation:
            if not event.get("replaced", True) and (
                executor.alive or "second-loss-not-final" not in self.mistakes
            ):
                executor.gone = True
            executor.incarnation, executor.alive = incarnation, False
            ended = [each for task in self.tasks for each in task.live.values() if each.executor == number]
            for attempt in ended:
                committer = attempt.task.committer
                self.end(attempt)
                if "right-outlives-executor" in self.mistakes:
                    attempt.task.committer = committer
            if files_lost or "service-keeps-blocks" not in self.mistakes:
                for block in list(self.blocks):
                    self.forget_block(block, number)
            if "lost-block-keeps-plans" not in self.mistakes:
                self.replan()
        if "old-loss-drops-new-outputs" in self.mistakes:
            incarnation = executor.incarnation
        for copy in self.map_outputs():
            if files_lost and copy.executor == number and copy.incarnation <= incarnation:
                self.unregister(copy.task, "executor_lost")
                if "death-erases-history" in self.mistakes:
                    copy.task.last_output = None
        if event["event"] == "executor_lost":
            self.count_failures([attempt.task for attempt in ended], f"executor {number} was lost")

    # Jobs

    def on_job_submitted(self, event: Message) -> None:
        stage = self.stages[event["stage"]]
        self.jobs[stage] = [
            stage.tasks[partition] for partition in event.get("partitions", [])
        ] or stage.tasks
        for task in self.jobs[stage]:
            task.asked, task.in_latest_round = True, not task.output
            self.mark(task)

    def on_job_cancelled(self, event: Message) -> None:
        if self.stages[event["stage"]] in self.jobs:
            self.abort(self.stages[event["stage"]], "cancelled", "the job was cancelled")

    def release(self, job: Stage) -> None:
        for task in self.jobs.pop(job):
            task.asked = False
            self.mark(task)

    def complete_checkpoint(self, job: Stage) -> None:
        if job.stores:
            job.stores.checkpointed = True
            self.replan()

    def end_jobs(self) -> None:
        stranded = all(executor.gone for executor in self.executors)
        for job, tasks in list(self.jobs.items()):
            if stranded:
                self.abort(job, "no_executors", "no executor is left")
            elif all(task.output for task in tasks):
                self.commands.append({"event": "job_succeeded", "stage": job.name})
                job.charges = 0
                self.release(job)
                self.complete_checkpoint(job)

    def abort(self, job: Stage, reason: str, text: str) -> None:
        self.commands.append({"event": "job_aborted", "stage": job.name, "reason": reason, "text": text})
        self.release(job)
        if not job.is_map and "abort-keeps-results" not in self.mistakes:
            for task in job.tasks:
                self.clear_output(task)
        if "aborted-checkpoint-counts" in self.mistakes:
            self.complete_checkpoint(job)
        if "abort-cancels-shared" in self.mistakes:
            for task in self.tasks:
                if task.stage in job.lineage:
                    self.cancel(task)

    def count_failures(self, tasks: list[Task], text: str) -> None:
        for task in tasks:
            task.failures += 1
        for task in tasks:
            if task.failures >= self.policy["max_task_failures"]:
                name = f"{task.stage.name}[{task.partition}]"
                self.give_up(task.stage, "task_failures", f"{name} failed {task.failures} times: {text}")

    def give_up(self, stage: Stage, reason: str, text: str) -> None:
        for job in list(self.jobs):
            if stage in job.lineage:
                self.abort(job, reason, text)
        if reason != "fatal" and "counts-survive-abort" not in self.mistakes:
            stage.charges = 0
            for task in stage.tasks:
                task.failures = 0

    # Launching

    def has_room(self, number: int) -> bool:
        return self.executors[number].alive and self.executors[number].busy < self.cores

    def least_busy(self, but: int | None = None) -> int | None:
        alive = [number for number, each in enumerate(self.executors) if each.alive and number != but]
        alive.sort(key=lambda number: self.executors[number].busy)
        return alive[0] if alive else None

    def pin(self, task: Task) -> int | None:
        if task.launches < len(task.pins) and not self.executors[task.pins[task.launches]].gone:
            return task.pins[task.launches]
        return None

    def place(self, task: Task) -> int | None:
        """The executor that the task should go to or wait for."""
        if (pinned := self.pin(task)) is not None:
            return pinned
        if not self.fixed_placement:
            return self.least_busy()
        if task.plan.blocks:
            return next(iter(task.plan.blocks.values()))
        count = len(self.executors)
        if not self.executors[task.partition % count].gone:
            return task.partition % count
        turn = ((task.partition + offset) % count for offset in range(count))
        return next((number for number in turn if self.executors[number].alive), None)

    def dispatch(self) -> None:
        ready = [task for task in self.queue if not any(stage.missing for stage in task.plan.shuffles)]
        for task in sorted(ready, key=lambda each: (each.stage.index, each.partition)):
            number = self.place(task)
            if number is None:
                continue
            forced = "pin-ignores-cores" in self.mistakes and self.pin(task) is not None
            if self.has_room(number) or (forced and self.executors[number].alive):
                self.queue.remove(task)
                self.launch(task, task.plan, number, speculative=False)
            elif "queue-head-blocks" in self.mistakes:
                break

    def launch(self, task: Task, plan: Plan, number: int, speculative: bool) -> None:
        executor = self.executors[number]
        executor.busy += 1
        self.clock += 1
        indeterminate = self.is_indeterminate(task.root)
        if "cache-hides-randomness" in self.mistakes and plan.blocks:
            indeterminate = False
        attempt = Attempt(task, task.launches, number, executor.incarnation, self.clock, plan, indeterminate)
        attempt.twinned = speculative
        task.live[attempt.number] = attempt
        task.launches += 1
        blocks = [
            {"dataset": dataset.name, "partition": partition, "executor": holder}
            for (dataset, partition), holder in plan.blocks.items()
        ]
        process = {"executor": number, "incarnation": executor.incarnation}
        self.commands.append(attempt.command("launch", speculative=speculative, blocks=blocks, **process))

    # Speculation

    def speculate(self, task: Task, number: int | None) -> None:
        if len(task.live) != 1:
            return
        (straggler,) = task.live.values()
        plan = straggler.plan if "twin-copies-blocks" in self.mistakes else self.plan(task)
        if any(stage.missing for stage in plan.shuffles) and "twin-skips-input-check" not in self.mistakes:
            return
        for choice in (number, self.pin(task), self.least_busy(but=straggler.executor)):
            if choice is not None and choice != straggler.executor and self.executors[choice].alive:
                straggler.twinned = True
                self.launch(task, plan, choice, speculative=True)
                self.mark(task)
                self.settle()
                return

    def stragglers(self) -> list[Task]:
        return [
            task for task in self.tasks if len(task.live) == 1 and not next(iter(task.live.values())).twinned
        ]

    def watch_for_stragglers(self) -> None:
        if self.policy["speculation"] and not self.timer_pending and self.stragglers():
            self.timer += 1
            self.timer_pending = True
            self.commands.append({"event": "set_timer", "number": self.timer, "delay": STRAGGLER_DELAY})

    def on_timer_fired(self, event: Message) -> None:
        if self.timer_pending and event["number"] == self.timer:
            self.timer_pending = False
            for task in self.stragglers():
                self.speculate(task, None)


def main() -> None:
    mistakes = frozenset(sys.argv[1:])
    if not mistakes <= MISTAKES.keys():
        sys.exit("The mistakes are:\n" + "\n".join(f"  {name:28} {text}" for name, text in MISTAKES.items()))
    for line in sys.stdin:
        event = json.loads(line)
        if event["step"] == 0:
            scheduler = Scheduler(event, mistakes)
            answer = {"step": 0, "commands": [], **GREETING}
        else:
            answer = {"step": event["step"], "commands": scheduler.step(event)}
        sys.stdout.write(json.dumps(answer) + "\n")
        sys.stdout.flush()


if __name__ == "__main__":
    main()
