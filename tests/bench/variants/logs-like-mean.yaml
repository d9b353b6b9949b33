name: mean length of the message by (day, level), for the lines that two LIKE patterns keep
datasets:
  lines: {textFile: app.log, partitions: 64}
  kept:  {filter: lines, where: "value like 'svc1%,2026-03-1_T%' and value not like '%took 0 ms%'"}
  pairs: {map: kept, key: "(substring(split_part(value, ',', 2), 9, 2), lower(split_part(value, ',', 3)))", value: "(length(trim(replace(split_part(value, ',', 4), '/api/v1', ''))), 1)"}
  sums:  {reduceByKey: pairs, with: "(a._1 + b._1, a._2 + b._2)", partitions: 3}
  means: {mapValues: sums, value: "value._1 * 1000000 div value._2"}
jobs:
  - {reduce: means, with: "a + b"}
