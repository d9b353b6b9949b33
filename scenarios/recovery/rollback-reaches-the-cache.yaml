# job0 caches both halves of partial. Remaking the evicted half needs a new scattered[0], so the other half
# is stale too, and with it the finished job1[0].
cluster: {executors: 1}
datasets:
  numbers:   {range: 2000, partitions: 2}
  scattered: {map: numbers, key: "floor(rand() * 8)", value: "1"}
  partial:   {reduceByKey: scattered, with: "a + b", partitions: 2, cache: true}
jobs:
  - count: partial
  - {reduce: partial, with: "a + b"}
faults:
  - {evict_cache: {dataset: partial, partitions: [1]}, at: {job_done: 0}}
  - {delete_output: {stage: scattered, partitions: [0]}, at: {job_done: 0}}
expect:
  recomputed: {scattered: [0]}
  results: [8, 2000]
  stages: {job1: {tasks_launched: 5}}
