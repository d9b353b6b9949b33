# 20,000 keys do not fit in 64 KiB, so the reducers spill. Each has taken in all of pairs[0] when
# it misses pairs[1]; its retry starts from nothing, or that half would count twice.
cluster: {memory: 64KiB}
datasets:
  numbers: {range: 40000, partitions: 2}
  pairs:   {map: numbers, key: "value % 20000", value: "1"}
  counts:  {reduceByKey: pairs, with: "a + b", partitions: 2}
jobs:
  - {reduce: counts, with: "a + b"}
faults:
  - {delete_output: {stage: pairs, partitions: [1]}, at: {stage_done: pairs}}
expect:
  recomputed: {pairs: [1]}
  results: [40000]
  stages: {job0: {spills: {min: 2}}}
