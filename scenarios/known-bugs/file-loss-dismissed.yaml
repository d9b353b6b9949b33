# SPARK-32003, https://github.com/apache/spark/pull/28848
# Executor 2 exits, and then the two outputs that the service kept for it go. The defect, having dealt with
# that executor, drops only the one that a reader names.
include: ../recovery/jobs/_one_shuffle.yaml
cluster: {executors: 3, shuffle_service: true, pin: {pairs: {0: [2], 1: [2]}}}
faults:
  - {kill_executor: 2, at: {stage_done: pairs}}
  - {delete_output: {stage: pairs}, at: {stage_done: pairs}}
expect:
  recomputed: {pairs: [0, 1]}
  stages: {job0: {attempts: 2}}
