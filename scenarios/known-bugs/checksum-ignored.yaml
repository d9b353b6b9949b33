# Spark 53274, https://github.com/apache/spark/pull/53274
# scattered sends its records to reducers at random, and does not say so. job0[0] has read scattered[0] when it
# is lost. The rerun has another checksum, so job0[0] runs again. The defect goes by the declaration, and keeps it.
cluster: {executors: 1, checksums: true}
datasets:
  numbers:   {range: 2000, partitions: 2}
  scattered: {map: numbers, key: "floor(rand() * 8)", value: "1", declared: determinate}
  partial:   {reduceByKey: scattered, with: "a + b", partitions: 2}
jobs:
  - {reduce: partial, with: "a + b"}
faults:
  - {delete_output: {stage: scattered, partitions: [0]}, at: {task_done: job0}}
expect:
  results: [2000]
  recomputed: {scattered: [0]}
  stages: {job0: {tasks_launched: 4}}
