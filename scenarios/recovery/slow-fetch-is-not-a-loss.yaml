# job0[0] waits for one block until job0[1] has finished. Nothing failed, so nothing runs twice.
include: jobs/_one_shuffle.yaml
faults:
  - hold_fetch: {stage: pairs, partitions: [1], reducers: [0], until: {task_done: {stage: job0, partition: 1}}}
expect:
  recomputed: {}
  stages: {job0: {tasks_launched: 2}}
