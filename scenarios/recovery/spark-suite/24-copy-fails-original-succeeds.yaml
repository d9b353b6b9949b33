# The original job0[1] has its input. Its speculative attempt misses pairs[0], but no task is waiting to
# start, so no repair begins at all.
include: ../jobs/_one_shuffle.yaml
cluster: {recovery: executor, speculation: true}
faults:
  - hold_task: {stage: job0, partitions: [1], attempt: 0, point: after_fetch, until: {fetch_failed: job0}}
  - {delete_output: {stage: pairs, partitions: [0]}, at: {task_done: {stage: job0, partition: 0}}}
expect:
  stages: {pairs: {tasks_launched: 2}, job0: {tasks_launched: 3}}
