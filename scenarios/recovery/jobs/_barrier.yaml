# pairs, a barrier stage of four tasks that fills the cluster -> job0 (2 reducers). No block is empty.
cluster: {executors: 2, cores: 2}
datasets:
  numbers: {range: 48, partitions: 4}
  pairs:   {map: numbers, key: "value % 4", value: "1", barrier: true}
  counts:  {reduceByKey: pairs, with: "a + b", partitions: 2}
jobs:
  - collect: counts
