# Only second reads first, and second is complete. The scheduler is even told of the loss of first[1], with
# executor 2, and still has no use for it.
include: jobs/_two_shuffles.yaml
cluster: {executors: 3, pin: {first: {1: [2]}}}
faults:
  - {delete_output: {stage: first, partitions: [0]}, at: {stage_done: second}}
  - {kill_executor: 2, at: {stage_done: second}}
expect:
  recomputed: {}
  retried: {}
