name: least and greatest of 12 million values over 1.5 million sparse, signed 64-bit keys
datasets:
  ids:    {range: 12000000, partitions: 20}
  events: {map: ids, key: "(value * 48271 % 2147483647 % 1500007 - 750000) * 6148914691237", value: "value * 7907 % 1000033"}
  bounds: {aggregateByKey: events, zero: "(1000033, -1)", seq: "(least(acc._1, value), greatest(acc._2, value))", with: "(least(a._1, b._1), greatest(a._2, b._2))", partitions: 10}
  spans:  {mapValues: bounds, value: "2 * value._2 - value._1"}
jobs:
  - {reduce: spans, with: "a + b"}
