name: joining 5 million records, half of them on one key, with 100,000
datasets:
  ids:    {range: 5000000, partitions: 8}
  facts:  {map: ids, key: "if(value % 2 = 0, value * 7919 % 100000, 0)"}
  few:    {filter: ids, where: "value < 100000"}
  names:  {map: few, key: "value"}
  joined: {join: [facts, names], partitions: 8}
  sums:   {mapValues: joined, value: "value._1 + value._2"}
jobs:
  - {reduce: sums, with: "a + b"}
