datasets:
  numbers: {range: 64, partitions: 2}
  pairs:   {map: numbers, key: "value % 8", value: "1"}
  counts:  {reduceByKey: pairs, with: "a + b", partitions: 2, cache: true}
  halves:  {map: counts, key: "key div 2"}
  totals:  {reduceByKey: halves, with: "a + b", partitions: 2}
jobs:
  - count: counts
  - collect: totals
