# Both sides are already partitioned as the join wants, so it adds no shuffle: job0 reads `left` and `right`
# directly, and a lost output costs that one map task. Compare join-wide.yaml.
name: a join of co-partitioned inputs is narrow, and a loss costs one task
datasets:
  ids:    {range: 120, partitions: 3}
  left:   {map: ids, key: "value % 12", value: "1"}
  right:  {map: ids, key: "value % 12", value: "2"}
  counts: {reduceByKey: left, with: "a + b", partitions: 4}
  sums:   {reduceByKey: right, with: "a + b", partitions: 4}
  joined: {join: [counts, sums], partitions: 4}
jobs:
  - count: joined
  - count: joined
faults:
  - delete_output: {stage: left, partitions: [0]}
    at: {job_done: 0}
expect:
  results: [12, 12]
  recomputed: {left: [0]}
