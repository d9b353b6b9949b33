# Executor 0 is blamed for first[0] while second[0] runs there. It is alive and that output is newer than the
# blame, so the success counts. Spark discards it and runs it again.
include: ../jobs/_two_shuffles.yaml
cluster: {recovery: executor, fetch_retries: 0}
faults:
  - drop_fetch: {stage: first, partitions: [0], reducers: [1]}
  - hold_task: {stage: second, partitions: [0], point: after_fetch, until: {fetch_failed: second}}
expect:
  recomputed: {first: [0]}
  stages: {second: {tasks_launched: 3}}
