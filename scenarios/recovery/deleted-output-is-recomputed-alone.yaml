# Every reducer needs pairs[3], and nothing else is gone.
include: jobs/_wide.yaml
faults:
  - delete_output: {stage: pairs, partitions: [3]}
    at: {stage_done: pairs}
expect:
  recomputed: {pairs: [3]}
  retried: {}
  results: [[[0, 24], [1, 24], [2, 24], [3, 24]]]
