# pairs[0] to pairs[3] are registered at the cancel, and two more have been launched. The next job needs only
# the last four: ten launches in all.
include: jobs/_wide.yaml
jobs:
  - collect: counts
  - count: counts
faults:
  - {cancel_job: 0, at: {task_done: {stage: pairs, partition: 3}}}
expect:
  outcome: [{aborted: cancelled}, succeeded]
  recomputed: {}
  retried: {}
  stages: {pairs: {tasks_launched: 10}, job0: {tasks_launched: 0}}
