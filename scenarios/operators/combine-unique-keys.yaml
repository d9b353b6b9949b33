# Combining only merges records of one key in one map task. With no such pairs, it saves nothing.
name: on unique keys reduceByKey shuffles as much as groupByKey
datasets:
  ids:     {range: 20000, partitions: 4}
  pairs:   {map: ids, key: "value"}
  reduced: {reduceByKey: pairs, with: "a + b", partitions: 2}
  grouped: {groupByKey: pairs, partitions: 2}
jobs:
  - count: reduced
  - count: grouped
expect:
  results: [20000, 20000]
  stages:
    pairs->reduced: {shuffle_records: 20000}
    pairs->grouped: {shuffle_records: 20000}
