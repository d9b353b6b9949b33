# The original was launched first and reports first. The speculative attempt's output, on executor 2, is never
# registered, so nothing goes with that executor.
include: jobs/_one_shuffle.yaml
cluster: {executors: 3}
faults:
  - {speculate: {stage: pairs, partitions: [1], executor: 2}, at: {task_done: {stage: pairs, partition: 0}}}
  - {kill_executor: 2, at: {stage_done: pairs}}
expect:
  recomputed: {}
  retried: {}
  stages: {pairs: {tasks_launched: 3}}
