# pairs (8 maps) -> job0 (4 reducers). Every map has records for every reducer.
# On two executors, even partitions run on executor 0 and odd ones on executor 1.
datasets:
  numbers: {range: 96, partitions: 8}
  pairs:   {map: numbers, key: "value % 4", value: "1"}
  counts:  {reduceByKey: pairs, with: "a + b", partitions: 4}
jobs:
  - collect: counts
