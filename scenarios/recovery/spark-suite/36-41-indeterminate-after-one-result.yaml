# job0[0] read the old scattered[0], and is run again. Spark aborts. The checkpoint is no help: it is written
# only after the job's own stage.
cluster: {fetch_retries: 0}
datasets:
  numbers:   {range: 2000, partitions: 2}
  scattered: {map: numbers, key: "floor(rand() * 8)", value: "1", checkpoint: true}
  partial:   {reduceByKey: scattered, with: "a + b", partitions: 2}
jobs:
  - {reduce: partial, with: "a + b"}
faults:
  - drop_fetch: {stage: scattered, partitions: [0], reducers: [1]}
expect:
  recomputed: {scattered: [0]}
  results: [2000]
  stages: {job0: {tasks_launched: 4}}
