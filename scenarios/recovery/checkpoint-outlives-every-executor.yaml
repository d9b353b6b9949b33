# The checkpoint is written after job0's own stage, and needs pairs[1] back to do it. From then on lineage
# stops there: job1 repairs nothing although the host has lost every output.
cluster: {hosts: 1}
datasets:
  numbers: {range: 24, partitions: 2}
  pairs:   {map: numbers, key: "value % 4", value: "1"}
  counts:  {reduceByKey: pairs, with: "a + b", partitions: 2, checkpoint: true}
jobs:
  - count: counts
  - collect: counts
faults:
  - {delete_output: {stage: pairs, partitions: [1]}, at: {stage_done: job0}}
  - {kill_host: 0, at: {job_done: 0}}
expect:
  recomputed: {pairs: [1]}
  results: [4, [[0, 6], [1, 6], [2, 6], [3, 6]]]
