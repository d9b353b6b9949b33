name: 3 million records joined with 2 million, about six by four to a dense int key, giving 12 million
datasets:
  many:   {range: 3000000, partitions: 6}
  fewer:  {range: 2000000, partitions: 5}
  left:   {map: many, key: "value * 48271 % 2147483647 % 500009"}
  right:  {map: fewer, key: "value * 69621 % 2147483647 % 500009"}
  joined: {join: [left, right], partitions: 12}
  gaps:   {mapValues: joined, value: "abs(value._1 - value._2)"}
jobs:
  - {reduce: gaps, with: "a + b"}
