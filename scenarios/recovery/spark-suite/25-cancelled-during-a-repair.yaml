# The repair and the straggler of job0's first attempt are both cancelled. If the straggler kept the one core
# of executor 0, job1 could not finish. It makes the repair itself: four launches of pairs.
include: ../jobs/_one_shuffle.yaml
cluster: {recovery: executor, fetch_retries: 0}
jobs:
  - collect: counts
  - count: counts
faults:
  - drop_fetch: {stage: pairs, partitions: [1], reducers: [1]}
  - hold_task: {stage: job0, partitions: [0], until: never}
  - {cancel_job: 0, at: {stage_start: pairs, nth: 2}}
expect:
  outcome: [{aborted: cancelled}, succeeded]
  retried: {}
  stages: {pairs: {tasks_launched: 4}}
