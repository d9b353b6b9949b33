# One output of a complete barrier stage is lost, so all four are made again. job0[0] has finished, and is kept.
include: jobs/_barrier.yaml
faults:
  - hold_task: {stage: job0, partitions: [1], until: {task_done: job0}}
  - {delete_output: {stage: pairs, partitions: [3]}, at: {task_done: job0}}
expect:
  recomputed: {pairs: [0, 1, 2, 3]}
  stages: {job0: {tasks_launched: 3}}
