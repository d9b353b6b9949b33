name: 30 million prices summed as doubles over 40,000 dense int keys, rounded to cents
datasets:
  ids:    {range: 30000000, partitions: 12}
  sales:  {map: ids, key: "value * 48271 % 2147483647 % 40000", value: "(value * 37 % 9973) / 100"}
  totals: {reduceByKey: sales, with: "a + b", partitions: 4}
  cents:  {mapValues: totals, value: "cast(round(value * 100) as bigint) % 100003"}
jobs:
  - {reduce: cents, with: "a + b"}
