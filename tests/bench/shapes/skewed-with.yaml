name: the same sum, with nine records in ten on one key
datasets:
  ids:   {range: 30000000, partitions: 8}
  pairs: {map: ids, key: "if(value % 10 = 0, value * 7919 % 10007, 0)"}
  sums:  {reduceByKey: pairs, with: "(a + b) % 1000000007", partitions: 8}
jobs:
  - {reduce: sums, with: "a + b"}
