name: 6 million string payloads sorted downwards by 10,000 dense int keys, so with many ties
datasets:
  ids:    {range: 6000000, partitions: 30}
  pairs:  {map: ids, key: "value * 48271 % 2147483647 % 10000", value: "concat('order ', value, ' shipped from warehouse ', value % 97)"}
  sorted: {sortByKey: pairs, ascending: false, partitions: 3}
  checks: {mapValues: sorted, value: "key + length(value)"}
jobs:
  - {reduce: checks, with: "a + b"}
