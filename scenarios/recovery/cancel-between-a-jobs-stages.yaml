# Job 0 finds one record in its first round and wants four, so a second round is due when it is cancelled.
# Job 1 has counted, but its checkpoint is still to be written. Job 2 is left alone.
name: a job can be cancelled between a take's rounds, and before its checkpoint
datasets:
  ids:  {range: 4, partitions: 4}
  kept: {mapValues: ids, value: "value * 2", checkpoint: true}
jobs:
  - {take: ids, n: 4}
  - count: kept
  - count: ids
faults:
  - {cancel_job: 0, at: {stage_done: job0}}
  - {cancel_job: 1, at: {stage_done: job1}}
expect:
  outcome: [{aborted: cancelled}, {aborted: cancelled}, succeeded]
  results: [null, null, 4]
  retried: {}
