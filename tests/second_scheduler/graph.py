"""The task graph: one node for each partition of each stage, and what lineage says about it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

Message = dict[str, Any]
Block = tuple["Dataset", int]


@dataclass(eq=False, slots=True)
class Dataset:
    name: str
    partitions: int
    indeterminate: bool
    narrow: list[tuple[Dataset, str, int]] = field(default_factory=list)  # parent, kind, offset
    shuffles: list[Stage] = field(default_factory=list)
    checkpointed: bool = False

    def parents(self, partition: int) -> Iterator[Block]:
        for parent, kind, offset in self.narrow:
            if kind == "coalesce":
                first = partition * parent.partitions // self.partitions
                for index in range(first, (partition + 1) * parent.partitions // self.partitions):
                    yield parent, index
            elif 0 <= partition - offset < parent.partitions:
                yield parent, partition - offset


@dataclass(eq=False, slots=True)
class Stage:
    name: str
    index: int
    is_map: bool
    dataset: Dataset
    tasks: list[Task] = field(default_factory=list)
    lineage: set[Stage] = field(default_factory=set)  # itself and every stage that it descends from
    stores: Dataset | None = None  # the dataset that it checkpoints
    holders: int = 0  # unfinished tasks that read its shuffle
    missing: int = 0  # tasks without an output
    charges: int = 0
    charged_at: int = -1


@dataclass(slots=True)
class Plan:
    """Where a task's lineage stops."""

    shuffles: set[Stage] = field(default_factory=set)
    blocks: dict[Block, int] = field(default_factory=dict)  # with an executor that holds each


@dataclass(eq=False, slots=True)
class Attempt:
    task: Task
    number: int
    executor: int
    incarnation: int
    launched_at: int
    plan: Plan
    indeterminate: bool
    twinned: bool = False
    digest: str | None = None

    def command(self, event: str, **fields: object) -> Message:
        task = self.task
        return {
            "event": event,
            "stage": task.stage.name,
            "partition": task.partition,
            "attempt": self.number,
        } | fields


@dataclass(eq=False, slots=True)
class Task:
    stage: Stage
    partition: int
    pins: list[int] = field(default_factory=list)
    asked: bool = False  # by a running job
    in_latest_round: bool = False
    plan: Plan = field(default_factory=Plan)
    holds: set[Stage] = field(default_factory=set)
    live: dict[int, Attempt] = field(default_factory=dict)
    launches: int = 0
    failures: int = 0
    committer: int | None = None
    output: Attempt | None = None
    last_output: Attempt | None = None

    @property
    def root(self) -> Block:
        return self.stage.dataset, self.partition


def narrow_lineage(
    root: Block, stops: dict[Block, Any] | None = None, past_checkpoints: bool = False
) -> list[Block]:
    """What root is computed from without a shuffle, up to checkpoints, and no further than stops."""
    seen: dict[Block, None] = {}
    stack = [root]
    while stack:
        block = stack.pop()
        dataset, partition = block
        if block in seen or (dataset.checkpointed and not past_checkpoints):
            continue
        seen[block] = None
        if dataset.narrow and not (stops and block in stops):
            stack.extend(dataset.parents(partition))
    return list(seen)


def read_graph(header: Message) -> tuple[dict[str, Dataset], dict[str, Stage]]:
    datasets = {
        each["name"]: Dataset(each["name"], each["partitions"], each["declared_indeterminate"])
        for each in header["datasets"]
    }
    stages: dict[str, Stage] = {}
    for index, each in enumerate(header["stages"]):
        stage = stages[each["name"]] = Stage(
            each["name"], index, each["kind"] == "map", datasets[each["dataset"]]
        )
        stage.missing = stage.dataset.partitions
        stage.tasks = [Task(stage, partition) for partition in range(stage.missing)]
    before: dict[Dataset, set[Stage]] = {}
    for each in header["datasets"]:
        dataset = datasets[each["name"]]
        before[dataset] = set()
        for edge in each["dependencies"]:
            parent = datasets[edge["parent"]]
            before[dataset] |= before[parent]
            if edge["kind"] == "shuffle":
                dataset.shuffles.append(stages[edge["stage"]])
            else:
                dataset.narrow.append((parent, edge["kind"], edge.get("offset", 0)))
        for stage in dataset.shuffles:
            before[dataset] |= before[stage.dataset] | {stage}
        if each.get("checkpoint_stage"):
            stages[each["checkpoint_stage"]].stores = dataset
    for stage in stages.values():
        stage.lineage = before[stage.dataset] | {stage}
    for pin in header["cluster"].get("pins", []):
        stages[pin["stage"]].tasks[pin["partition"]].pins = pin["executors"]
    return datasets, stages
