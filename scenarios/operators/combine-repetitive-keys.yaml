# reduceByKey combines on the map side and groupByKey cannot. Each of the 4 map tasks sees all 10 keys, so one
# shuffles 4 x 10 records and the other all 20,000: 99.8% less.
name: on repetitive keys reduceByKey shuffles far less than groupByKey
datasets:
  ids:     {range: 20000, partitions: 4}
  pairs:   {map: ids, key: "value % 10"}
  reduced: {reduceByKey: pairs, with: "a + b", partitions: 2}
  grouped: {groupByKey: pairs, partitions: 2}
jobs:
  - count: reduced
  - count: grouped
expect:
  results: [10, 10]
  stages:
    pairs->reduced: {shuffle_records: 40, shuffle_bytes: {max: 2000}}
    pairs->grouped: {shuffle_records: 20000, shuffle_bytes: {min: 20000}}
