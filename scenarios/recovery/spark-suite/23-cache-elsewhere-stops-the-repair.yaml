# job0 caches all of second on executor 1. Executor 0 is blamed, with first[0] and second[0], and second[0]
# is written again from the cache.
cluster: {recovery: executor, fetch_retries: 0, pin: {job0: {0: [1]}, second: {0: [0]}}}
datasets:
  numbers: {range: 32, partitions: 2}
  first:   {map: numbers, key: "value % 8", value: "1"}
  eighths: {reduceByKey: first, with: "a + b", partitions: 2}
  second:  {map: eighths, key: "key div 2", cache: true}
  counts:  {reduceByKey: second, with: "a + b", partitions: 2}
jobs:
  - count: second
  - collect: counts
faults:
  - drop_fetch: {stage: second, partitions: [0], reducers: [1]}
expect:
  recomputed: {second: [0]}
