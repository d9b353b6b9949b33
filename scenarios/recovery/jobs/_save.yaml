# job0 alone: two tasks, each of which commits a file.
datasets:
  numbers: {range: 24, partitions: 2}
jobs:
  - {saveAsTextFile: numbers, path: out}
