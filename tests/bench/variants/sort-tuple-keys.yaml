name: 8 million records sorted by (small int, signed double), into 40 partitions
datasets:
  ids:    {range: 8000000, partitions: 9}
  pairs:  {map: ids, key: "(value * 7907 % 365, (value * 48271 % 2147483647 - 1073741823) / 1024)"}
  sorted: {sortByKey: pairs, partitions: 40}
  checks: {mapValues: sorted, value: "value + key._1 + floor(key._2)"}
jobs:
  - {reduce: checks, with: "a + b"}
