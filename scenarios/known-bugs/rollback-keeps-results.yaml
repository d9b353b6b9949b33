# SPARK-23243, https://github.com/apache/spark/pull/22112
# job0[0] read the old scattered[0], so it runs again. The defect adds its old sum to job0[1]'s new one.
include: ../recovery/jobs/_scattered.yaml
cluster: {executors: 1}
faults:
  - {delete_output: {stage: scattered, partitions: [0]}, at: {task_done: {stage: job0, partition: 0}}}
expect:
  recomputed: {scattered: [0]}
  results: [2000]
