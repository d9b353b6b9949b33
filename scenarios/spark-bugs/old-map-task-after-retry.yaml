# SPARK-45182. unsalted[0] has read the old salts, and reports once its stage is running again.
include: _chain.yaml
cluster: {executors: 2, cores: 2, order: fixed}
faults:
  - drop_fetch: {stage: salted, partitions: [1], reducers: [1], times: 4}
  - hold: {message: report, stage: unsalted, partitions: [0], attempt: 0, until: {task_start: {stage: unsalted, partition: 1, attempt: 1}}}
  - hold_task: {stage: unsalted, partitions: [0], attempt: 1, until: {job_done: 0}}
