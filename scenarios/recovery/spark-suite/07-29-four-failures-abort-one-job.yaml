# Four failed attempts abort job0, after three repairs. job1 repairs the output that job0 gave up on, fails
# once itself, and repairs it again.
include: ../jobs/_one_shuffle.yaml
cluster: {recovery: executor, fetch_retries: 0}
jobs:
  - collect: counts
  - collect: counts
faults:
  - drop_fetch: {stage: pairs, partitions: [0], reducers: [0], times: 5}
expect:
  outcome: [{aborted: max_stage_attempts}, succeeded]
  recomputed: {pairs: [0, 0, 0, 0, 0]}
  stages: {job0: {attempts: 4}, job1: {attempts: 2}}
