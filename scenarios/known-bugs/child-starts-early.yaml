# SPARK-5259, https://github.com/apache/spark/pull/7699
# pairs[0] succeeds, is lost, and succeeds again while pairs[1] runs. The defect counts two of two and starts
# job0 without pairs[1].
include: ../recovery/jobs/_one_shuffle.yaml
faults:
  - {kill_executor: 0, at: {task_done: {stage: pairs, partition: 0}}}
  - hold_task: {stage: pairs, partitions: [1], until: {task_done: {stage: pairs, partition: 0}, nth: 2}}
expect:
  recomputed: {pairs: [0]}
  stages: {job0: {tasks_launched: 2}}
