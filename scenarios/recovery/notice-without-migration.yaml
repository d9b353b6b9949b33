# Executor 1 finishes pairs[7] and goes, with pairs[1, 4, 7]. No attempt dies with it.
include: jobs/_wide.yaml
cluster: {executors: 3}
faults:
  - decommission: {executor: 1, migrate: false}
    at: {task_done: {stage: pairs, partition: 4}}
expect:
  recomputed: {pairs: [1, 4, 7]}
  retried: {}
