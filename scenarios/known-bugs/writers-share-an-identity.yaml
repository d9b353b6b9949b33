# SPARK-24589, https://github.com/apache/spark/pull/21577
# The speculative attempt at job0[0] asks while the original holds the right, and is refused. The defect lets
# both commit.
include: ../recovery/jobs/_save.yaml
cluster: {speculation: true}
faults:
  - hold:
      message: commit_reply
      stage: job0
      partitions: [0]
      attempt: 0
      until: {commit_request: {stage: job0, partition: 0, attempt: 1}}
expect:
  retried: {}
  stages: {job0: {tasks_launched: 3}}
