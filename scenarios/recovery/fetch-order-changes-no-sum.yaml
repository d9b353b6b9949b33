# A retried reducer reads its blocks in another order. Nothing goes by position, so nothing is rolled back, and
# sums of doubles differ only by rounding.
cluster: {executors: 1, fetch_order: seeded}
datasets:
  numbers: {range: 700, partitions: 7}
  first:   {map: numbers, key: "value % 10", value: "value / 7.0"}
  tenths:  {reduceByKey: first, with: "a + b", partitions: 2}
  second:  {map: tenths, key: "key div 2"}
  sums:    {reduceByKey: second, with: "a + b", partitions: 2}
jobs:
  - collect: sums
faults:
  - {delete_output: {stage: second, partitions: [0]}, at: {task_done: job0}}
expect:
  recomputed: {second: [0]}
  stages: {job0: {tasks_launched: 3}}
