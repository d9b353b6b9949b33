# SPARK-14649, https://github.com/apache/spark/pull/17297
# job0[1] has its input and is still running when job0[0] is retried. The defect starts a second job0[1].
include: ../recovery/jobs/_one_shuffle.yaml
faults:
  - drop_fetch: {stage: pairs, partitions: [0], reducers: [0], times: 4}
  - hold_task: {stage: job0, partitions: [1], point: after_fetch, until: {stage_start: job0, nth: 2}}
expect:
  recomputed: {pairs: [0]}
  stages: {job0: {tasks_launched: 3}}
