# On two executors all of executor 1's outputs move to executor 0, which then dies with all eight.
include: jobs/_wide.yaml
faults:
  - {decommission: 1, at: {stage_done: pairs}}
  - hold_task: {stage: job0, partitions: [0], until: {executor_lost: 0}}
  - {kill_executor: 0, at: {executor_added: 1}}
expect:
  recomputed: {pairs: [0, 1, 2, 3, 4, 5, 6, 7]}
