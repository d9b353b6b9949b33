# n[1] read the old m[0], and its success arrives once it has been started again. Only the new attempt counts.
include: _three_scatters.yaml
cluster: {fetch_retries: 0}
faults:
  - drop_fetch: {stage: m, partitions: [0], reducers: [0]}
  - hold: {message: report, stage: n, partitions: [1], until: {task_start: {stage: n, partition: 1, attempt: 1}}}
expect:
  recomputed: {m: [0]}
  results: [2000]
  stages: {n: {tasks_launched: 4}}
