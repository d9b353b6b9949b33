# The zero is folded in once for each piece that is combined alone, so it must change nothing. This one adds 100:
# twice with map-side combining, and once for each of the 10 records without.
name: a zero that is not neutral is caught under skip_combine
datasets:
  ids:   {range: 10, partitions: 2}
  pairs: {map: ids, key: "0"}
  sums:  {foldByKey: pairs, zero: "100", with: "a + b", partitions: 1}
jobs:
  - collect: sums
faults:
  - skip_combine: {stage: pairs}
expect:
  violations: [same-result]
  results: [[[0, 1045]]]
  stages:
    pairs: {shuffle_records: 10}
