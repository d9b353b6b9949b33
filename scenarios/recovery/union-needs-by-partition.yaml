# job0[0] and job0[1] read left, and the other three read right. Both shuffles lose an output after the first
# two have finished, so only right is wanted.
cluster: {executors: 1}
datasets:
  numbers: {range: 24, partitions: 2}
  left:    {map: numbers, key: "value % 2", value: "1"}
  right:   {map: numbers, key: "value % 3", value: "1"}
  halves:  {reduceByKey: left, with: "a + b", partitions: 2}
  thirds:  {reduceByKey: right, with: "a + b", partitions: 3}
  both:    {union: [halves, thirds]}
jobs:
  - collect: both
faults:
  - {delete_output: {stage: left, partitions: [0]}, at: {task_done: {stage: job0, partition: 1}}}
  - {delete_output: {stage: right, partitions: [1]}, at: {task_done: {stage: job0, partition: 1}}}
expect:
  recomputed: {right: [1]}
