# On one core, job0[0] and job0[1] are done when pairs[2] goes. Only job0[2] fails and starts again.
include: jobs/_wide.yaml
cluster: {executors: 1}
faults:
  - delete_output: {stage: pairs, partitions: [2]}
    at: {task_done: {stage: job0, partition: 1}}
expect:
  recomputed: {pairs: [2]}
  stages: {job0: {tasks_launched: 5}}
