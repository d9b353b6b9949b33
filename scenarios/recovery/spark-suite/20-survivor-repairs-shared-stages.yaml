# job0 started both map stages and is cancelled. The repair of first[0] is made for job1.
include: ../jobs/_two_shuffles.yaml
cluster: {recovery: executor, fetch_retries: 0}
jobs:
  - collect: counts
  - {count: counts, concurrent: true}
faults:
  - {cancel_job: 0, at: {stage_done: first}}
  - drop_fetch: {stage: first, partitions: [0], reducers: [0]}
expect:
  outcome: [{aborted: cancelled}, succeeded]
  recomputed: {first: [0]}
