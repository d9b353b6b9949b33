# Two jobs read salted. job1 fails a fetch, and job0[0] reports before salted is resubmitted. Spark aborts job0 for
# that, and then looks it up.
cluster: {executors: 2, cores: 2, order: fixed}
datasets:
  numbers: {range: 2400, partitions: 2}
  salted:  {map: numbers, key: "floor(rand() * 8)", value: "1"}
  counts:  {reduceByKey: salted, with: "a + b", partitions: 2}
jobs:
  - count: counts
  - {count: counts, concurrent: true}
faults:
  - hold: {message: report, stage: job0, partitions: [0], until: {fetch_failed: job1}}
  - hold: {message: report, stage: job0, partitions: [1]}
  - hold_task: {stage: job1, until: {task_at: {stage: job0, partition: 1, point: after_fetch}}}
  - {delete_output: {stage: salted}, at: {task_at: {stage: job0, partition: 1, point: after_fetch}}}
expect: {outcome: any} # Spark cannot take a result back, so it may abort
