"""The mistakes that scheduler.py can make. They are model-written, and were listed before any search."""

MISTAKES = {
    # Jobs
    "abort-cancels-shared": "an abort cancels its whole lineage, though another job holds some of it",
    "abort-leaks-holds": "an aborted job's tasks keep their holds, so the stages before them run on",
    "abort-keeps-results": "an aborted job's results still count when its stage is submitted again",
    "take-spares-early-rounds": "a rollback reaches only the partitions that a take's latest round added",
    # Caches and checkpoints
    "service-keeps-blocks": "cache blocks are forgotten only when their executor's files are lost",
    "miss-forgets-all-holders": "a miss on one executor forgets the block on all of them",
    "lost-block-keeps-plans": "a waiting task keeps its plan when a block in it goes with its executor",
    "dead-attempt-caches": "the blocks of an attempt that is no longer live are recorded",
    "aborted-checkpoint-counts": "a checkpoint is complete once its job has ended, either way",
    # Commits
    "right-outlives-executor": "the right to commit is not freed when its holder's executor is lost",
    "loser-frees-right": "the end of any attempt frees the partition's right to commit",
    # Speculation
    "twin-failure-requeues": "a failed attempt queues its task again, though its twin still runs",
    "loser-keeps-core": "the core of a twin that lost the race is never freed",
    "twin-skips-input-check": "a twin starts without a look at whether its shuffles are still whole",
    "twin-copies-blocks": "a twin is given the blocks that its straggler was given",
    # Rollback
    "rollback-crosses-checkpoint": "a rollback does not stop at a complete checkpoint",
    "only-new-copy-judged": "only the new copy's determinism decides on a rollback",
    "rollback-one-level": "a rollback stops at the next shuffle",
    "rollback-keeps-blocks": "a rollback leaves the cache blocks that derive from the old copy",
    "death-erases-history": "an output that went with its executor is made again as if for the first time",
    "cache-hides-randomness": "an attempt that reads a cache block is taken to be determinate",
    # Incarnations, late and repeated news
    "old-loss-drops-new-outputs": "an old incarnation's loss drops its successor's outputs too",
    "late-add-revives": "an executor_added that comes after that incarnation's loss revives it",
    "second-loss-not-final": "`replaced: false` is missed if the process was already known to be lost",
    # Limits
    "success-keeps-failures": "registering a partition does not clear its failures",
    "producer-is-charged": "a fetch failure is charged to the stage that wrote the output",
    "counts-survive-abort": "a stage's counts do not start afresh after an abort",
    # Placement and cores
    "pin-ignores-cores": "a pinned task starts whether or not its executor has a free core",
    "queue-head-blocks": "dispatch stops at the first task whose executor is busy",
    "hosts-in-runs": "executors are taken to fill one host after another, and not in turn",
}
