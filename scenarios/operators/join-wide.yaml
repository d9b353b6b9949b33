# The job of join-narrow.yaml with another partition count, so both sides are shuffled again. That costs two more
# stages, but their outputs shield what is before them: the loss in `left` is repaired only because counts[1] is
# lost too and needs it, and the one in `right` never is.
name: a join that repartitions is wide, and its shuffles shield earlier losses
datasets:
  ids:    {range: 120, partitions: 3}
  left:   {map: ids, key: "value % 12", value: "1"}
  right:  {map: ids, key: "value % 12", value: "2"}
  counts: {reduceByKey: left, with: "a + b", partitions: 4}
  sums:   {reduceByKey: right, with: "a + b", partitions: 4}
  joined: {join: [counts, sums], partitions: 5}
jobs:
  - count: joined
  - count: joined
faults:
  - delete_output: {stage: left, partitions: [0]}
    at: {job_done: 0}
  - delete_output: {stage: right, partitions: [0]}
    at: {job_done: 0}
  - delete_output: {stage: counts, partitions: [1]}
    at: {job_done: 0}
expect:
  results: [12, 12]
  recomputed: {left: [0], counts: [1]}
  stages:
    counts: {shuffle_records: 12}
    sums: {shuffle_records: 12}
