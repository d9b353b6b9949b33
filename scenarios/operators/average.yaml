# A mean of means is wrong, so the accumulator carries the sum and the count, and the division comes last. Key k
# has k, k + 3, ... k + 297, whose mean is k + 148.5, however the combining is cut up.
name: an average by aggregateByKey survives spills
datasets:
  ids:   {range: 300, partitions: 4}
  pairs: {map: ids, key: "value % 3"}
  sums:
    aggregateByKey: pairs
    zero: "(0, 0)"
    seq: "(acc._1 + value, acc._2 + 1)"
    with: "(a._1 + b._1, a._2 + b._2)"
    partitions: 2
  means: {mapValues: sums, value: "value._1 / value._2"}
jobs:
  - collect: means
faults:
  - force_spill: {stage: pairs, every: 7}
expect:
  results: [[[0, 148.5], [1, 149.5], [2, 150.5]]]
  stages:
    pairs: {shuffle_records: 12, spills: 44} # 75 records a task, in 11 pieces
