# With a shuffle, the 8 source partitions keep their own tasks and all 800 records cross the network. The same
# loss as in coalesce-narrow.yaml now only fetches blocks again: no task of `pairs` reruns.
name: after a shuffling coalesce, one lost output redoes none of the input
datasets:
  ids:    {range: 800, partitions: 8}
  pairs:  {map: ids, key: "value % 4", value: "1"}
  few:    {coalesce: pairs, partitions: 2, shuffle: true}
  counts: {reduceByKey: few, with: "a + b", partitions: 2}
jobs:
  - collect: counts
faults:
  - delete_output: {stage: few, partitions: [1]}
    at: {stage_done: few}
expect:
  results: [[[0, 200], [1, 200], [2, 200], [3, 200]]]
  recomputed: {few: [1]}
  stages:
    pairs: {tasks_launched: 8, shuffle_records: 800}
    few: {tasks_launched: 3}
