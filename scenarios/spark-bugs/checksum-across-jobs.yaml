# Each shuffle is a job of its own, as under adaptive execution. In the last job salted[0] is made again, with another
# checksum, as attempt 0 of a new stage. Spark skips the rollback, and keeps unsalted[1].
cluster: {executors: 2, checksums: true, order: fixed}
datasets:
  numbers:  {range: 2400, partitions: 2}
  salted:   {map: numbers, key: "value % 3 * 8 + floor(rand() * 8)", value: "1", declared: determinate}
  partial:  {reduceByKey: salted, with: "a + b", partitions: 2}
  unsalted: {map: partial, key: "key div 8"}
  counts:   {reduceByKey: unsalted, with: "a + b", partitions: 1}
jobs:
  - materialize: partial
  - materialize: counts
  - collect: counts
faults:
  - {kill_executor: 0, at: {stage_start: job2}}
expect:
  results: [null, null, [[0, 800], [1, 800], [2, 800]]]
