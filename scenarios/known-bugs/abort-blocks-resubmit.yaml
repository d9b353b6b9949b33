# SPARK-17644, https://github.com/apache/spark/pull/15213
# Two failures abort job0, and the third is job1's first. With the defect, job1 waits for ever after it.
include: ../recovery/jobs/_one_shuffle.yaml
cluster: {max_stage_attempts: 2, fetch_retries: 0}
jobs:
  - collect: counts
  - collect: counts
faults:
  - drop_fetch: {stage: pairs, partitions: [0], reducers: [0], times: 3}
expect:
  outcome: [{aborted: max_stage_attempts}, succeeded]
  recomputed: {pairs: [0, 0, 0]}
