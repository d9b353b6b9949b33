# Executor 1 dies under pairs[1, 3]. The other two are cancelled, and all four wait for the replacement.
include: jobs/_barrier.yaml
faults:
  - {kill_executor: 1, at: {stage_start: pairs}}
expect:
  recomputed: {}
  stages: {pairs: {tasks_launched: 8}}
