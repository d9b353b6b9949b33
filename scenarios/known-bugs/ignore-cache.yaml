# SPARK-7826, https://github.com/apache/spark/pull/6352
# All of counts is cached, so job1 has no use for the shuffle. The defect reads it again, with no fault needed.
include: ../recovery/jobs/_cached.yaml
expect:
  stages: {job1: {tasks_launched: 2}}
