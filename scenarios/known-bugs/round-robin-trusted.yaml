# Comet 5449, https://github.com/apache/datafusion-comet/pull/5449
# spread deals out rows that it read from a shuffle. job0[0] has its share when spread[0] is lost, and the rerun
# deals differently, so job0[0] must run again. The defect keeps it, and rows are lost and doubled.
cluster: {executors: 1, fetch_order: seeded}
datasets:
  numbers: {range: 70, partitions: 7}
  pairs:   {map: numbers, key: "value"}
  spread:  {partitionBy: pairs, partitions: 2}
  dealt:   {repartition: spread, partitions: 2}
jobs:
  - collect: dealt
faults:
  - {delete_output: {stage: spread, partitions: [0]}, at: {task_done: job0}}
expect:
  recomputed: {spread: [0]}
  stages: {job0: {tasks_launched: 4}}
