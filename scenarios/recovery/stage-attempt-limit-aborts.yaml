# No copy of pairs[1] ever reaches job0[0]. Each failure but the last is followed by a repair.
include: jobs/_one_shuffle.yaml
cluster: {max_stage_attempts: 3}
faults:
  - drop_fetch: {stage: pairs, partitions: [1], reducers: [0], times: always}
expect:
  outcome: aborted
  error: "stage job0 failed 3 times (max_stage_attempts)"
  recomputed: {pairs: [1, 1]}
