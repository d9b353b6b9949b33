# The only task lands on four executors in turn, each of which gives notice and is gone at once. None of that is
# held against it, as in Spark 29014.
cluster: {executors: 4, pin: {job0: {0: [0, 1, 2, 3]}}}
datasets:
  numbers: {range: 10, partitions: 1}
jobs:
  - count: numbers
faults:
  - {decommission: 0, at: {task_start: {executor: 0}}, until: {executor_leaving: 0}}
  - {decommission: 1, at: {task_start: {executor: 1}}, until: {executor_leaving: 1}}
  - {decommission: 2, at: {task_start: {executor: 2}}, until: {executor_leaving: 2}}
  - {decommission: 3, at: {task_start: {executor: 3}}, until: {executor_leaving: 3}}
expect:
  results: [10]
  stages: {job0: {tasks_launched: 5}}
