# SPARK-5945, https://github.com/apache/spark/pull/5636
# The second failed attempt uses up the limit. The defect carries on, for as long as the fetch keeps failing.
include: ../recovery/jobs/_one_shuffle.yaml
cluster: {max_stage_attempts: 2, fetch_retries: 0}
faults:
  - drop_fetch: {stage: pairs, partitions: [0], reducers: [0], times: always}
expect:
  outcome: aborted
  error: max_stage_attempts
  recomputed: {pairs: [0]}
