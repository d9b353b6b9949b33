# Executor 1 takes the odd outputs with it, and the reducer that had just been sent to it.
include: jobs/_wide.yaml
faults:
  - {kill_executor: 1, at: {stage_done: pairs}}
expect:
  recomputed: {pairs: [1, 3, 5, 7]}
  retried: {job0: [1]}
