name: a sum modulo a prime, by 10,000 keys over 30 million records
datasets:
  ids:   {range: 30000000, partitions: 8}
  pairs: {map: ids, key: "value * 7919 % 10007"}
  sums:  {reduceByKey: pairs, with: "(a + b) % 1000000007", partitions: 8}
jobs:
  - {reduce: sums, with: "a + b"}
