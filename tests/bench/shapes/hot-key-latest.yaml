name: the latest of 20 million events, which come in order, for each of two keys
datasets:
  ids:    {range: 20000000, partitions: 8}
  events: {map: ids, key: "value % 2", value: "(value, concat('event', cast(value % 1000 as string)))"}
  latest: {reduceByKey: events, with: "if(a._1 > b._1, a, b)", partitions: 8}
  sums:   {mapValues: latest, value: "value._1 + length(value._2)"}
jobs:
  - {reduce: sums, with: "a + b"}
