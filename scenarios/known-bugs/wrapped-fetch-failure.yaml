# SPARK-19276, https://github.com/apache/spark/pull/16639
# The readers need pairs[0] back. The defect retries them against the missing file until the job aborts.
include: ../recovery/jobs/_one_shuffle.yaml
faults:
  - {delete_output: {stage: pairs, partitions: [0]}, at: {stage_done: pairs}}
expect:
  recomputed: {pairs: [0]}
  retried: {}
