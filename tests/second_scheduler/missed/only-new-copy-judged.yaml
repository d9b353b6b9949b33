description: A random output is lost half read, and made again from a checkpoint that drew other keys.
cluster: {executors: 1}
datasets:
  numbers: {range: 100, partitions: 2}
  salted: {map: numbers, key: "rand(10)", value: "1", checkpoint: true}
  counts: {reduceByKey: salted, with: "a + b", partitions: 2}
jobs:
  - count: counts
  - count: counts
faults:
  - {delete_output: {stage: salted, partitions: [0]}, at: {task_done: {stage: job1, partition: 0}}}
expect: {same_result: false}
