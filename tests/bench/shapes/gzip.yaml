name: the distinct words of four gzip files of log lines (inputs.py writes gzip/)
datasets:
  lines:  {textFile: gzip/, partitions: 4}
  words:  {flatMap: lines, explode: "split(value, ' ')", key: "item", value: "1"}
  counts: {reduceByKey: words, with: "a + b", partitions: 8}
jobs:
  - count: counts
