name: a deleted map output is recomputed alone
cluster: {executors: 3}
datasets:
  lines:   {textFile: logs/, partitions: 8}
  errors:  {filter: lines, where: "contains(value, 'ERROR')"}
  pairs:   {map: errors, key: "split_part(value, ',', 1)", value: "1"}
  counts:  {reduceByKey: pairs, with: "a + b", partitions: 4}
  doubled: {mapValues: counts, value: "value * 2"}
  sorted:  {sortByKey: doubled, partitions: 2}
jobs:
  - collect: sorted
faults:
  - delete_output: {stage: pairs, partitions: [3]}
    at: {stage_done: pairs}
expect:
  recomputed: {pairs: [3]}
  results:
    - [[api, 6], [auth, 4], [db, 14], [queue, 12], [web, 8]]
