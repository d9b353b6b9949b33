# The failure is on the determinate side, but it drops scattered[0] from executor 0 too. The finished job0[0]
# is run again. Spark aborts.
cluster: {recovery: executor, fetch_retries: 0}
datasets:
  numbers:   {range: 2000, partitions: 2}
  pairs:     {map: numbers, key: "value % 8", value: "1"}
  scattered: {map: numbers, key: "floor(rand() * 8)", value: "1"}
  groups:    {cogroup: [pairs, scattered], partitions: 2}
  sizes:     {mapValues: groups, value: "size(value._1) + size(value._2)"}
jobs:
  - {reduce: sizes, with: "a + b"}
faults:
  - drop_fetch: {stage: pairs, partitions: [0], reducers: [1]}
expect:
  recomputed: {pairs: [0], scattered: [0]}
  results: [4000]
  stages: {job0: {tasks_launched: 4}}
