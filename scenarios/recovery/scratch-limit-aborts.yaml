# Nothing is combined, so the shuffle files hold all 100,000 records.
cluster: {max_scratch: 4KiB}
datasets:
  numbers: {range: 100000, partitions: 2}
  pairs:   {map: numbers, key: "value * 7919 % 100003"}
  spread:  {partitionBy: pairs, partitions: 2}
jobs:
  - count: spread
expect:
  outcome: aborted
  error: max_scratch
