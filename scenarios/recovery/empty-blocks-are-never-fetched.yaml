# pairs[0] has records for job0[0] only. Once that has finished, job0[1] does not miss it.
cluster: {executors: 1}
datasets:
  numbers: {range: 20, partitions: 2}
  pairs:   {map: numbers, key: "value div 10", value: "1"}
  counts:  {reduceByKey: pairs, with: "a + b", partitions: 2}
jobs:
  - collect: counts
faults:
  - delete_output: {stage: pairs, partitions: [0]}
    at: {task_done: {stage: job0, partition: 0}}
expect:
  recomputed: {}
  results: [[[0, 10], [1, 10]]]
