# second[1] has its input and outlasts the retry of second[0]. Its success counts, and job0 waits for it.
include: ../jobs/_two_shuffles.yaml
cluster: {recovery: executor, fetch_retries: 0}
faults:
  - drop_fetch: {stage: first, partitions: [0], reducers: [0]}
  - hold_task: {stage: second, partitions: [1], point: after_fetch, until: {task_done: {stage: second, partition: 0}}}
expect:
  recomputed: {first: [0]}
  stages: {second: {attempts: 2, tasks_launched: 3}, job0: {attempts: 1, tasks_launched: 2}}
