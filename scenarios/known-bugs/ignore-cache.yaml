# SPARK-7826, https://github.com/apache/spark/pull/6352
# All of counts is cached, so job1 has no use for the shuffle. The defect reads it, and then repairs it.
include: ../recovery/jobs/_cached.yaml
faults:
  - {delete_output: {stage: pairs}, at: {job_done: 0}}
expect:
  recomputed: {}
