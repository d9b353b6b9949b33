# first -> second -> job0, with two partitions each and no empty block.
datasets:
  numbers: {range: 32, partitions: 2}
  first:   {map: numbers, key: "value % 8", value: "1"}
  eighths: {reduceByKey: first, with: "a + b", partitions: 2}
  second:  {map: eighths, key: "key div 2"}
  counts:  {reduceByKey: second, with: "a + b", partitions: 2}
jobs:
  - collect: counts
