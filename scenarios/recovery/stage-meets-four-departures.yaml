# pairs[0] is made on four executors in turn. Each leaves without it, and the reducer finds that out before the
# scheduler does. None of the four failures counts, as in Spark 37924.
cluster: {executors: 5, pin: {pairs: {0: [1, 2, 3, 4]}}}
datasets:
  numbers: {range: 10, partitions: 1}
  pairs:   {map: numbers, key: "value % 2", value: "1"}
  counts:  {reduceByKey: pairs, with: "a + b", partitions: 1}
jobs:
  - collect: counts
faults:
  - {decommission: {executor: 1, migrate: false}, at: {stage_done: pairs, nth: 1}}
  - {decommission: {executor: 2, migrate: false}, at: {stage_done: pairs, nth: 2}}
  - {decommission: {executor: 3, migrate: false}, at: {stage_done: pairs, nth: 3}}
  - {decommission: {executor: 4, migrate: false}, at: {stage_done: pairs, nth: 4}}
  - hold: {message: executor_lost}
  - hold_task: {stage: job0, times: 4, until: {executor_leaving: 1}}
expect:
  recomputed: {pairs: [0, 0, 0, 0]}
  stages: {job0: {tasks_launched: 5}}
