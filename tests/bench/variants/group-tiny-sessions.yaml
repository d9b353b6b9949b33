name: 6 million (time, action) tuples in 2.4 million small groups, keyed by sparse 64-bit ints
datasets:
  ids:      {range: 6000000, partitions: 6}
  clicks:   {map: ids, key: "(value * 2 div 5 * 48271 % 2147483647) * 4294967291", value: "(value * 613 % 86400, concat('a', value % 23))"}
  sessions: {groupByKey: clicks, partitions: 7}
  firsts:   {mapValues: sessions, value: "array_min(value)._1 + length(array_min(value)._2) + size(value)"}
jobs:
  - {reduce: firsts, with: "a + b"}
