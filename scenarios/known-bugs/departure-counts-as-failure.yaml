# Spark 29014, https://github.com/apache/spark/pull/29014
# The only task lands on two executors in turn, each of which gives notice and is gone at once. The defect holds
# that against the task, and aborts. recovery/task-meets-four-departures.yaml has the report's limit of four.
cluster: {executors: 2, max_task_failures: 2, pin: {job0: {0: [0, 1]}}}
datasets:
  numbers: {range: 10, partitions: 1}
jobs:
  - count: numbers
faults:
  - {decommission: 0, at: {task_start: {executor: 0}}, until: {executor_leaving: 0}}
  - {decommission: 1, at: {task_start: {executor: 1}}, until: {executor_leaving: 1}}
expect:
  results: [10]
  stages: {job0: {tasks_launched: 3}}
