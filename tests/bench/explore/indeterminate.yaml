datasets:
  numbers:  {range: 240, partitions: 2}
  salted:   {map: numbers, key: "value % 3 * 8 + floor(rand() * 8)", value: "1"}
  partial:  {reduceByKey: salted, with: "a + b", partitions: 2}
  unsalted: {map: partial, key: "key div 8"}
  counts:   {reduceByKey: unsalted, with: "a + b", partitions: 2}
jobs:
  - collect: counts
