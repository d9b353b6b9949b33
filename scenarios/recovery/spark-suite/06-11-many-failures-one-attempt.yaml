# All eight reducers run at once and fail. That is one failure of the stage, well within its limit of four.
cluster: {cores: 4, recovery: executor, fetch_retries: 0}
datasets:
  numbers: {range: 32, partitions: 2}
  pairs:   {map: numbers, key: "value % 8", value: "1"}
  counts:  {reduceByKey: pairs, with: "a + b", partitions: 8}
jobs:
  - collect: counts
faults:
  - drop_fetch: {stage: pairs, partitions: [0]}
expect:
  recomputed: {pairs: [0]}
  stages: {job0: {attempts: 2, tasks_launched: 16}}
