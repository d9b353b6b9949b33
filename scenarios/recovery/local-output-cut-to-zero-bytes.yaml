# With one executor every read is local. Spark 4.1.2 takes the empty file for an empty block and returns a
# smaller sum with no error. The sum of 0 to 99 is 4950.
cluster: {executors: 1}
datasets:
  numbers: {range: 100, partitions: 4}
  pairs:   {map: numbers, key: "0"}
  sums:    {reduceByKey: pairs, with: "a + b", partitions: 1}
jobs:
  - collect: sums
faults:
  - truncate_output: {stage: pairs, partitions: [2], file: data}
    at: {stage_done: pairs}
expect:
  recomputed: {pairs: [2]}
  results: [[[0, 4950]]]
