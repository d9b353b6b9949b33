# The sample has read pairs[1] and is finished. The stage that feeds the sort reads it again, and repairs it.
datasets:
  numbers: {range: 48, partitions: 2}
  pairs:   {map: numbers, key: "value % 6", value: "1"}
  counts:  {reduceByKey: pairs, with: "a + b", partitions: 2}
  sorted:  {sortByKey: counts, partitions: 2}
jobs:
  - collect: sorted
faults:
  - delete_output: {stage: pairs, partitions: [1]}
    at: {stage_done: sorted.sample}
expect:
  recomputed: {pairs: [1]}
  stages: {sorted.sample: {tasks_launched: 2}}
  results: [[[0, 8], [1, 8], [2, 8], [3, 8], [4, 8], [5, 8]]]
