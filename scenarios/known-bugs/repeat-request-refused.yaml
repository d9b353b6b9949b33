# SPARK-18113, https://github.com/apache/spark/pull/16503
# The holder of the right asks again and gets the same answer. The defect refuses it, and everyone after it.
include: ../recovery/jobs/_save.yaml
faults:
  - duplicate: {message: commit_request, stage: job0, partitions: [0]}
expect:
  stages: {job0: {tasks_launched: 2}}
