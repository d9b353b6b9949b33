name: counting 10 million records by a pair of a number and a string
datasets:
  ids:    {range: 10000000, partitions: 8}
  pairs:  {map: ids, key: "(value % 1000, cast(value * 7919 % 101 as string))", value: "1"}
  counts: {reduceByKey: pairs, with: "a + b", partitions: 8}
jobs:
  - count: counts
