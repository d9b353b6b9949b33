name: the means of 100,000 keys over 20 million records
datasets:
  ids:   {range: 20000000, partitions: 8}
  pairs: {map: ids, key: "value * 7919 % 100003"}
  sums:  {aggregateByKey: pairs, zero: "(0, 0)", seq: "(acc._1 + value, acc._2 + 1)", with: "(a._1 + b._1, a._2 + b._2)", partitions: 8}
  means: {mapValues: sums, value: "value._1 div value._2"}
jobs:
  - {reduce: means, with: "a + b"}
