datasets:
  numbers: {range: 64, partitions: 3}
  first:   {map: numbers, key: "value % 8", value: "1"}
  eighths: {reduceByKey: first, with: "a + b", partitions: 2}
  second:  {map: eighths, key: "key div 2"}
  counts:  {reduceByKey: second, with: "a + b", partitions: 2}
jobs:
  - {saveAsTextFile: counts, path: out}
