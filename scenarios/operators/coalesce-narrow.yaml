# Without a shuffle, coalesce pulls the work before it into its own 2 tasks. Losing one output redoes 4 of the 8
# source partitions, half of all the work. Compare coalesce-wide.yaml.
name: after a narrow coalesce, one lost output redoes half the input
datasets:
  ids:    {range: 800, partitions: 8}
  pairs:  {map: ids, key: "value % 4", value: "1"}
  few:    {coalesce: pairs, partitions: 2}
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
    few: {tasks_launched: 3}
