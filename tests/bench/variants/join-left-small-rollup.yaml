name: 20 million sales left-joined to 20,000 products, then doubles summed by category name
datasets:
  ids:      {range: 20000000, partitions: 20}
  skus:     {range: 20000, partitions: 2}
  sales:    {map: ids, key: "value * 48271 % 2147483647 % 22000", value: "(value * 37 % 9973) / 4"}
  products: {map: skus, key: "value", value: "concat('category-', value * 13 % 311)"}
  joined:   {leftOuterJoin: [sales, products], partitions: 16}
  named:    {map: joined, key: "coalesce(value._2, 'unknown')", value: "value._1"}
  totals:   {reduceByKey: named, with: "a + b", partitions: 4}
  rounded:  {mapValues: totals, value: "cast(round(value) as bigint) * length(key)"}
jobs:
  - {reduce: rounded, with: "a + b"}
