# SPARK-5945, https://github.com/apache/spark/pull/5636, whose tests guard against this way of counting.
# Four reducers miss the same output in one attempt. The defect counts four attempts, and aborts.
include: ../recovery/jobs/_wide.yaml
cluster: {cores: 2}
faults:
  - {delete_output: {stage: pairs, partitions: [0]}, at: {stage_done: pairs}}
expect:
  recomputed: {pairs: [0]}
  stages: {job0: {attempts: 2}}
