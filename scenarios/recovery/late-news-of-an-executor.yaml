# The death of executor 2, which holds pairs[0], is announced only after a fetch from it has failed, and its
# successor only after the repair. Both are late; the cost is the one output.
include: jobs/_one_shuffle.yaml
cluster: {executors: 3, pin: {pairs: {0: [2]}}}
faults:
  - {kill_executor: 2, at: {stage_done: pairs}}
  - hold: {message: executor_lost, executor: 2, until: {fetch_failed: job0}}
  - hold: {message: executor_added, executor: 2, until: {stage_done: pairs, nth: 2}}
expect:
  recomputed: {pairs: [0]}
  retried: {}
