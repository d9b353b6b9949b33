# pairs -> job0, with two partitions each and no empty block.
datasets:
  numbers: {range: 24, partitions: 2}
  pairs:   {map: numbers, key: "value % 4", value: "1"}
  counts:  {reduceByKey: pairs, with: "a + b", partitions: 2}
jobs:
  - collect: counts
