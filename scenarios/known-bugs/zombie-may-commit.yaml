# SPARK-19631, https://github.com/apache/spark/pull/16959
# job0[1] is written off with its executor, wakes, and asks ahead of its retry. The defect lets it commit, and
# then no retry can.
include: ../recovery/jobs/_save.yaml
faults:
  - pause_executor: {executor: 1, until: {task_done: {stage: job0, partition: 0}}}
    at: {task_at: {stage: job0, partition: 1, point: start}}
expect:
  retried: {job0: [1]}
