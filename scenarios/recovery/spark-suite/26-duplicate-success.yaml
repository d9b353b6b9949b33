# The first partition's 12 records count once. On one core, the repeat arrives while the job is running.
cluster: {executors: 1}
datasets:
  numbers: {range: 24, partitions: 2}
jobs:
  - count: numbers
faults:
  - duplicate: {message: report, stage: job0, partitions: [0]}
expect:
  results: [24]
