name: mean of 15 million doubles by (region, hour), 33,600 tuple keys, in 200 reduce partitions
datasets:
  ids:      {range: 15000000, partitions: 50}
  readings: {map: ids, key: "(concat('r', value * 48271 % 2147483647 % 200), value div 7 % 168)", value: "((value * 613 % 4001) / 8, 1)"}
  sums:     {reduceByKey: readings, with: "(a._1 + b._1, a._2 + b._2)", partitions: 200}
  means:    {mapValues: sums, value: "floor(value._1 / value._2 * 1000)"}
jobs:
  - {reduce: means, with: "a + b"}
