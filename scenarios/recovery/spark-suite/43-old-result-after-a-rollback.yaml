# job0[1] read the old scattered[0], and its success arrives after the new one. It is ignored; Spark aborts.
include: ../jobs/_scattered.yaml
cluster: {fetch_retries: 0}
faults:
  - drop_fetch: {stage: scattered, partitions: [0], reducers: [0]}
  - hold: {message: report, stage: job0, partitions: [1], until: {stage_done: scattered, nth: 2}}
expect:
  recomputed: {scattered: [0]}
  results: [2000]
  stages: {job0: {tasks_launched: 4}}
