# The job of hot-key.yaml, under the same budget. A salt cuts the hot key into 16 groups that fit, and a second
# stage adds their sizes up. The salt comes from the record, so the job stays determinate.
name: a salt spreads a hot key over two stages
cluster: {memory: 256KiB}
datasets:
  ids:     {range: 50000, partitions: 4}
  salted:  {map: ids, key: "(if(value % 10 = 0, 'cold', 'hot'), value div 10 % 16)", value: "1"}
  grouped: {groupByKey: salted, partitions: 4}
  partial: {map: grouped, key: "key._1", value: "size(value)"}
  counts:  {reduceByKey: partial, with: "a + b", partitions: 1}
jobs:
  - collect: counts
expect:
  results: [[[cold, 5000], [hot, 45000]]]
  stages:
    partial: {shuffle_records: {max: 8}}
