# Executor 2 holds both outputs and runs no reducer. Fetches name only pairs[0]; its silence at the check
# costs it pairs[1] in the same round.
include: jobs/_one_shuffle.yaml
cluster: {executors: 3, pin: {pairs: {0: [2], 1: [2]}}}
faults:
  - kill_executor: {executor: 2, until: {executor_silent: 2}}
    at: {stage_done: pairs}
expect:
  recomputed: {pairs: [0, 1]}
  retried: {}
  stages: {job0: {attempts: 2}}
