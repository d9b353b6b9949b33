# Ballista 184, https://github.com/apache/datafusion-ballista/pull/184
# job0[0] is done when job0[1] fails, and stays done. The defect starts it again with the stage's retry.
include: ../recovery/jobs/_one_shuffle.yaml
cluster: {executors: 1}
faults:
  - {delete_output: {stage: pairs, partitions: [0]}, at: {task_done: {stage: job0, partition: 0}}}
expect:
  recomputed: {pairs: [0]}
  stages: {job0: {tasks_launched: 3}}
