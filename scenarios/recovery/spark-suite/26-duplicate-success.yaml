# The first partition's 12 records count once.
datasets:
  numbers: {range: 24, partitions: 2}
jobs:
  - count: numbers
faults:
  - duplicate: {message: report, stage: job0, partitions: [0]}
expect:
  results: [24]
