# Each repair goes back to executor 1, which still serves nothing.
include: jobs/_wide.yaml
cluster: {executors: 3}
faults:
  - {isolate: 1, at: {stage_done: pairs}}
expect:
  outcome: aborted
  error: max_stage_attempts
