# Executor 2 dies and the service keeps its two outputs, until the first of two fetch failures drops both.
# The second failure names a copy that is already gone.
include: ../jobs/_one_shuffle.yaml
cluster: {executors: 3, shuffle_service: true, recovery: executor, fetch_retries: 0, pin: {pairs: {0: [2], 1: [2]}}}
faults:
  - {kill_executor: 2, at: {stage_done: pairs}}
  - drop_fetch: {stage: pairs, partitions: [0]}
expect:
  recomputed: {pairs: [0, 1]}
  stages: {job0: {attempts: 2}}
