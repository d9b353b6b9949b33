# Executor 1 is written off holding pairs[1] and running pairs[3]. It wakes with that file intact and that
# task about to report, but as a new incarnation: neither counts.
include: jobs/_wide.yaml
faults:
  - pause_executor: {executor: 1, until: {task_done: {stage: pairs, partition: 6}}}
    at: {task_at: {stage: pairs, partition: 3, point: before_commit}}
expect:
  recomputed: {pairs: [1]}
  retried: {pairs: [3]}
