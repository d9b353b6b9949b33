name: a full outer join of 3 million records with 2.5 million, on (sparse 64-bit int, small int) keys
datasets:
  old:    {range: 3000000, partitions: 7}
  new:    {range: 2500000, partitions: 11}
  before: {map: old, key: "((value div 4 * 48271 % 2147483647) * 4294967291, value % 4)", value: "value % 1009"}
  after:  {map: new, key: "((value * 3 div 2 div 4 * 48271 % 2147483647) * 4294967291, value * 3 div 2 % 4)", value: "(value % 997) / 2"}
  joined: {fullOuterJoin: [before, after], partitions: 5}
  diffs:  {mapValues: joined, value: "case when value._1 is null then 1 when value._2 is null then 2 else floor(abs(value._1 - value._2)) end"}
jobs:
  - {reduce: diffs, with: "a + b"}
