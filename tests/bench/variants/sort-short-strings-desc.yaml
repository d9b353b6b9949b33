name: 6 million short string keys with double values, sorted downwards
datasets:
  ids:    {range: 6000000, partitions: 12}
  pairs:  {map: ids, key: "concat('u', value * 69621 % 2147483647 % 100000000)", value: "value / 4"}
  sorted: {sortByKey: pairs, ascending: false, partitions: 6}
  checks: {mapValues: sorted, value: "floor(value) + length(key)"}
jobs:
  - {reduce: checks, with: "a + b"}
