# One deleted output condemns all four on executor 1, as it does on Spark 4.1.2.
include: jobs/_wide.yaml
cluster: {recovery: executor}
faults:
  - {delete_output: {stage: pairs, partitions: [3]}, at: {stage_done: pairs}}
expect:
  recomputed: {pairs: [1, 3, 5, 7]}
