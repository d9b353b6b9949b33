# SPARK-18113, https://github.com/apache/spark/pull/16503
# The grant is slow, so the holder asks again, and gets the same answer. The defect refuses it, and everyone
# after it.
include: ../recovery/jobs/_save.yaml
faults:
  - duplicate: {message: commit_request, stage: job0, partitions: [0]}
  - hold: {message: commit_reply, stage: job0, partitions: [0], until: {commit_request: {stage: job0, partition: 0}, nth: 2}}
expect:
  stages: {job0: {tasks_launched: 2}}
