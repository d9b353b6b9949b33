# Nothing else serves the output of executor 0.
include: ../jobs/_one_shuffle.yaml
cluster: {recovery: executor}
faults:
  - {kill_executor: 0, at: {stage_done: pairs}}
expect:
  recomputed: {pairs: [0]}
  retried: {job0: [0]}
