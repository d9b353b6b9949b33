# pairs[1] is about to push when the driver loses its executor. Its barrier stage is cleared and run again, and
# only then does it push. Its salt differs from its rerun's, so one reducer reading it would change the total.
cluster: {executors: 3, shuffle_service: remote}
datasets:
  numbers: {range: 2000, partitions: 2}
  pairs:   {map: numbers, key: "floor(rand() * 8)", value: "1", barrier: true}
  partial: {reduceByKey: pairs, with: "a + b", partitions: 2}
jobs:
  - {reduce: partial, with: "a + b"}
faults:
  - isolate: {executor: 1, from: driver, until: {stage_done: pairs}}
    at: {task_at: {stage: pairs, partition: 1, point: before_commit}}
  - hold_task: {stage: job0, partitions: [1], until: {task_done: {stage: pairs, partition: 1, attempt: 0}}}
expect:
  recomputed: {pairs: [0]}
  retried: {pairs: [1]}
  results: [2000]
