# partial is cached. salted runs again with other salts, and Spark runs all of unsalted again; but unsalted[1] reads
# the block that the old salts gave.
cluster: {executors: 2, order: fixed}
datasets:
  numbers:  {range: 2400, partitions: 2}
  salted:   {map: numbers, key: "value % 3 * 8 + floor(rand() * 8)", value: "1"}
  partial:  {reduceByKey: salted, with: "a + b", partitions: 2, cache: true}
  unsalted: {map: partial, key: "key div 8"}
  counts:   {reduceByKey: unsalted, with: "a + b", partitions: 2}
jobs:
  - collect: counts
faults:
  - drop_fetch: {stage: salted, partitions: [0], reducers: [0], times: 4}
expect:
  results: [[[0, 800], [1, 800], [2, 800]]]
