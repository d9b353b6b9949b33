name: 100,000 maps and 10,000 reducers lose an executor
cluster: {executors: 16, cores: 4}
datasets:
  numbers: {range: 10000000000, partitions: 100000}
  pairs:   {map: numbers, key: "value", value: "1"}
  counts:  {reduceByKey: pairs, with: "a + b", partitions: 10000}
jobs:
  - count: counts
faults:
  - kill_executor: 3
    at: {task_done: {stage: job0, partition: 5000}}
