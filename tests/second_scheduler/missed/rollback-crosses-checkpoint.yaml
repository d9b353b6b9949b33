description: A random output is made again for one branch, while the other is safe behind a checkpoint.
cluster: {executors: 1}
datasets:
  numbers: {range: 100, partitions: 2}
  salted: {map: numbers, key: "rand(10)", value: "1"}
  counts: {reduceByKey: salted, with: "a + b", partitions: 2}
  kept: {map: counts, key: "value", checkpoint: true}
  totals: {reduceByKey: kept, with: "a + b", partitions: 2}
jobs:
  - count: totals
  - count: counts
  - count: totals
faults:
  - {delete_output: {stage: salted, partitions: [0]}, at: {job_done: 0}}
expect: {same_result: false}
