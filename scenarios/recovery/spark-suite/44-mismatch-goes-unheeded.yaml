# The scheduler takes scattered for determinate and carries on, as Spark does. The oracle records the mix.
cluster: {fetch_retries: 0}
datasets:
  numbers:   {range: 2000, partitions: 2}
  scattered: {map: numbers, key: "floor(rand() * 8)", value: "1", declared: determinate}
  partial:   {reduceByKey: scattered, with: "a + b", partitions: 2}
jobs:
  - {reduce: partial, with: "a + b"}
faults:
  - drop_fetch: {stage: scattered, partitions: [0], reducers: [1]}
expect:
  recomputed: {scattered: [0]}
  violations: [one-version]
  same_result: false
  stages: {job0: {tasks_launched: 3}}
