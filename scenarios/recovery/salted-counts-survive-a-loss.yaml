# unsalted[0] has read the old salts of salted[1] when that output goes. The new copy salts afresh, so
# unsalted[0] is redone as well. salted[0] is untouched.
include: jobs/_salted.yaml
cluster: {executors: 1}
faults:
  - delete_output: {stage: salted, partitions: [1]}
    at: {task_done: {stage: unsalted, partition: 0}}
expect:
  recomputed: {salted: [1], unsalted: [0]}
  results: [[[0, 80], [1, 80], [2, 80]]]
