# pairs -> job0, which caches counts. job1 reads it again.
datasets:
  numbers: {range: 24, partitions: 2}
  pairs:   {map: numbers, key: "value % 4", value: "1"}
  counts:  {reduceByKey: pairs, with: "a + b", partitions: 2, cache: true}
jobs:
  - count: counts
  - collect: counts
