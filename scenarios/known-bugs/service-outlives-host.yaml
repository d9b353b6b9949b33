# SPARK-17370, https://github.com/apache/spark/pull/14931
# The scheduler is told that pairs[0] went with its host. The defect starts the readers without it.
include: ../recovery/jobs/_one_shuffle.yaml
cluster: {shuffle_service: true}
faults:
  - {kill_host: 0, at: {task_done: {stage: pairs, partition: 0}}}
expect:
  recomputed: {pairs: [0]}
  stages: {job0: {tasks_launched: 2}}
