# The attempt had registered nothing and nobody had read from it, so it costs one more launch.
include: jobs/_wide.yaml
faults:
  - kill_task: {stage: pairs, partitions: [3]}
expect:
  retried: {pairs: [3]}
  recomputed: {}
  results: [[[0, 24], [1, 24], [2, 24], [3, 24]]]
  stages: {pairs: {attempts: 1, tasks_launched: 9}, job0: {tasks_launched: 4}}
