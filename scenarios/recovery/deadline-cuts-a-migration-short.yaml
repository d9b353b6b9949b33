# There is time to move one output, pairs[1]. The other two of executor 1 die with it.
include: jobs/_wide.yaml
cluster: {executors: 3}
faults:
  - decommission: {executor: 1, until: {output_moved: pairs}}
    at: {task_done: {stage: pairs, partition: 4}}
expect:
  recomputed: {pairs: [4, 7]}
