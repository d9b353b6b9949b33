# Executor 1 is cut off until its first task has failed to push. The retry has started by then, and fails too.
include: jobs/_one_shuffle.yaml
cluster: {shuffle_service: remote}
faults:
  - isolate: {executor: 1, until: {task_failed: pairs}}
    at: {stage_start: pairs}
expect:
  recomputed: {}
  retried: {pairs: [1, 1]}
