# salted (indeterminate) -> unsalted -> job0. Each of the three keys counts 800.
datasets:
  numbers:  {range: 2400, partitions: 2}
  salted:   {map: numbers, key: "value % 3 * 8 + floor(rand() * 8)", value: "1"}
  partial:  {reduceByKey: salted, with: "a + b", partitions: 2}
  unsalted: {map: partial, key: "key div 8"}
  counts:   {reduceByKey: unsalted, with: "a + b", partitions: 2}
jobs:
  - collect: counts
expect:
  results: [[[0, 800], [1, 800], [2, 800]]]
