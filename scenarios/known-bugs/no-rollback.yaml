# SPARK-23207, https://github.com/apache/spark/pull/20393
# unsalted[0] read the old salts, so it is redone with salted[0]. The defect keeps it.
include: ../recovery/jobs/_salted.yaml
cluster: {executors: 1}
faults:
  - {delete_output: {stage: salted, partitions: [0]}, at: {task_done: {stage: unsalted, partition: 0}}}
expect:
  recomputed: {salted: [0], unsalted: [0]}
  results: [[[0, 80], [1, 80], [2, 80]]]
