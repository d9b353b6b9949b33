# The original job0[1] has its input, and is slow enough to get a speculative attempt, which misses pairs[0].
# No task is waiting to start, so nothing needs that output, and the original finishes the job.
include: ../recovery/jobs/_one_shuffle.yaml
cluster: {speculation: true}
faults:
  - hold_task: {stage: job0, partitions: [1], attempt: 0, point: after_fetch, until: {fetch_failed: job0}}
  - {delete_output: {stage: pairs, partitions: [0]}, at: {task_done: {stage: job0, partition: 0}}}
expect:
  stages: {pairs: {tasks_launched: 2}, job0: {tasks_launched: 3}}
