# pairs[0] is made again after folded[0] has read it. Its digest is the same, so folded[0] stands.
cluster: {executors: 1, checksums: true}
datasets:
  numbers: {range: 240, partitions: 2}
  pairs:   {map: numbers, key: "value % 6", value: "1"}
  partial: {reduceByKey: pairs, with: "a + b", partitions: 2}
  folded:  {map: partial, key: "key % 3"}
  counts:  {reduceByKey: folded, with: "a + b", partitions: 2}
jobs:
  - collect: counts
faults:
  - {delete_output: {stage: pairs, partitions: [0]}, at: {task_done: {stage: folded, partition: 0}}}
expect:
  recomputed: {pairs: [0]}
  results: [[[0, 80], [1, 80], [2, 80]]]
