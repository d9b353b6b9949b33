name: a straggler is copied again after its first speculative attempt has failed
datasets:
  numbers: {range: 10, partitions: 1}
jobs:
  - count: numbers
faults:
  - hold_task: {stage: job0, attempt: 0}
  - {speculate: job0, at: {task_start: job0}}
  - kill_task: {stage: job0, attempt: 1}
  - {speculate: job0, at: {task_failed: job0}}
expect:
  results: [10]
  stages: {job0: {tasks_launched: 3}}
