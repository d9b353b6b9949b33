# `reducers` counts the shuffle's reducers, not the reading stage's partitions. Reducer 1 of `counts` is
# partition 3 + 1 of the union, so that task alone runs out of tries, and pairs[0] is recomputed once.
name: a dropped fetch names its reducer, wherever a union puts it
cluster: {fetch_retries: 0}
datasets:
  ids:    {range: 12, partitions: 3}
  pairs:  {map: ids, key: "value % 2", value: "1"}
  counts: {reduceByKey: pairs, with: "a + b", partitions: 2}
  both:   {union: [pairs, counts]}
jobs:
  - count: both
faults:
  - drop_fetch: {stage: pairs, partitions: [0], reducers: [1]}
  - kill_task: {stage: job0, partitions: [4], attempt: 1}
expect:
  recomputed: {pairs: [0]}
  retried: {job0: [4]}
  results: [14]
