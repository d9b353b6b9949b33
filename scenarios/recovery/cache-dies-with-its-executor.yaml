# The shuffle service keeps pairs[1] but not the cached counts[1], which job1[1] makes again from the shuffle.
include: jobs/_cached.yaml
cluster: {shuffle_service: true}
faults:
  - {kill_executor: 1, at: {task_start: {stage: job1, partition: 1}}}
expect:
  recomputed: {}
  retried: {job1: [1]}
  results: [4, [[0, 6], [1, 6], [2, 6], [3, 6]]]
