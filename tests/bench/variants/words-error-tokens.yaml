name: word count over the lower-cased error lines of app.log, as the sum of squared counts
datasets:
  lines:   {textFile: app.log, partitions: 24}
  errors:  {filter: lines, where: "contains(value, ',ERROR,')"}
  words:   {flatMap: errors, explode: "split(lower(value), ' ')", key: "item", value: "1"}
  counts:  {reduceByKey: words, with: "a + b", partitions: 6}
  squares: {mapValues: counts, value: "value * value"}
jobs:
  - {reduce: squares, with: "a + b"}
