# Executor 0 dies with pairs[0] registered and the success of pairs[2] on its way. That report is ignored,
# and the successor's are accepted: two more launches, all before job0 starts.
include: ../jobs/_wide.yaml
cluster: {recovery: executor}
faults:
  - hold: {message: report, stage: pairs, partitions: [2], until: {executor_lost: 0}}
  - {kill_executor: 0, at: {task_done: {stage: pairs, partition: 7}}}
expect:
  recomputed: {pairs: [0]}
  retried: {pairs: [2]}
  stages: {pairs: {tasks_launched: 10}, job0: {tasks_launched: 4}}
