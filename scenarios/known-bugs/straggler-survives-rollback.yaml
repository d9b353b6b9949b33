# SPARK-45182, https://github.com/apache/spark/pull/42950
# unsalted[1] has read the old salted[0] and is still running when the new one arrives, so it is cancelled.
# The defect lets it finish, and registers its output.
include: ../recovery/jobs/_salted.yaml
faults:
  - drop_fetch: {stage: salted, partitions: [0], reducers: [0], times: 4}
  - hold_task: {stage: unsalted, partitions: [1], attempt: 0, point: after_fetch, until: {stage_done: salted, nth: 2}}
expect:
  recomputed: {salted: [0]}
  stages: {unsalted: {tasks_launched: 4}}
