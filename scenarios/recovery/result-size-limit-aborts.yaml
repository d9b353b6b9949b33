# 100,000 numbers do not fit in 1 KiB, and no retry can change that. A count of them is small, and runs.
cluster: {max_result_size: 1KiB}
datasets:
  numbers: {range: 100000, partitions: 2}
jobs:
  - collect: numbers
  - count: numbers
expect:
  outcome: [{aborted: max_result_size}, succeeded]
