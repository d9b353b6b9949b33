# Three reducers fail on pairs[1], which is one failure of executor 1. Its other outputs stay.
include: jobs/_wide.yaml
cluster: {executors: 3, exclude_after: 2}
faults:
  - {delete_output: {stage: pairs, partitions: [1]}, at: {stage_done: pairs}}
expect:
  recomputed: {pairs: [1]}
