# The first job is cancelled with pairs[0] done and pairs[1] running. The second runs only pairs[1].
cluster: {executors: 1}
datasets:
  numbers: {range: 240, partitions: 2}
  pairs:   {map: numbers, key: "value % 3", value: "1"}
  counts:  {reduceByKey: pairs, with: "a + b", partitions: 2}
jobs:
  - materialize: counts
  - collect: counts
faults:
  - {cancel_job: 0, at: {task_done: {stage: pairs, partition: 0}}}
expect:
  outcome: [{aborted: cancelled}, succeeded]
  recomputed: {}
  stages: {pairs: {tasks_launched: 3}}
  results: [null, [[0, 80], [1, 80], [2, 80]]]
