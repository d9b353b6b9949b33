# SPARK-18113, https://github.com/apache/spark/pull/16503
# The holder of the right asks again before it has heard, and gets the same answer. The defect refuses it.
include: ../recovery/jobs/_save.yaml
cluster: {executors: 1}
faults:
  - duplicate: {message: commit_request, stage: job0, partitions: [0]}
expect:
  stages: {job0: {tasks_launched: 2}}
