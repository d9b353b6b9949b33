# Spark 37924, https://github.com/apache/spark/pull/37924
# pairs[0] is made on two executors in turn. Each leaves without it, and the reducer finds that out before the
# scheduler does. The defect charges the reducer's stage both times, and aborts.
# recovery/stage-meets-four-departures.yaml has the report's limit of four.
cluster: {executors: 3, max_stage_attempts: 2, pin: {pairs: {0: [1, 2]}}}
datasets:
  numbers: {range: 10, partitions: 1}
  pairs:   {map: numbers, key: "value % 2", value: "1"}
  counts:  {reduceByKey: pairs, with: "a + b", partitions: 1}
jobs:
  - collect: counts
faults:
  - {decommission: {executor: 1, migrate: false}, at: {stage_done: pairs, nth: 1}}
  - {decommission: {executor: 2, migrate: false}, at: {stage_done: pairs, nth: 2}}
  - hold: {message: executor_lost}
  - hold_task: {stage: job0, times: 2, until: {executor_leaving: 1}}
expect:
  recomputed: {pairs: [0, 0]}
  stages: {job0: {tasks_launched: 3}}
