# DAGSchedulerSuite, "ignore late map task completions",
# https://github.com/apache/spark/blob/master/core/src/test/scala/org/apache/spark/scheduler/DAGSchedulerSuite.scala
# pairs[1] reports from an executor that has been written off. The defect registers that output.
include: ../recovery/jobs/_one_shuffle.yaml
faults:
  - pause_executor: {executor: 1, until: {task_done: {stage: pairs, partition: 0}}}
    at: {task_at: {stage: pairs, partition: 1, point: start}}
expect:
  retried: {pairs: [1]}
  recomputed: {}
