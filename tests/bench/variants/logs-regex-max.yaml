name: the slowest request of each service among warnings and errors, found with a regular expression
datasets:
  lines:   {textFile: app.log, partitions: 16}
  bad:     {filter: lines, where: "split_part(value, ',', 3) in ('WARN', 'ERROR')"}
  pairs:   {map: bad, key: "left(value, instr(value, ',') - 1)", value: "cast(regexp_extract(value, 'took ([0-9]+) ms', 1) as bigint)"}
  slowest: {reduceByKey: pairs, with: "greatest(a, b)", partitions: 4}
jobs:
  - {reduce: slowest, with: "a + b"}
