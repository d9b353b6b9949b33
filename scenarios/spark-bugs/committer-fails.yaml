# SPARK-39195, taken back by SPARK-48292. The attempt that may commit fails once, and Spark aborts the job.
cluster: {order: fixed}
datasets:
  numbers: {range: 100, partitions: 2}
jobs:
  - {saveAsTextFile: numbers, path: out}
faults:
  - kill_task: {stage: job0, partitions: [0], point: after_commit}
