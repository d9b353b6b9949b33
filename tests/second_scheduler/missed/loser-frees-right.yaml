description: A twin dies, and the next asks to commit while the first attempt has the right.
cluster: {executors: 3}
datasets:
  numbers: {range: 10, partitions: 1}
jobs:
  - {saveAsTextFile: numbers, path: out}
faults:
  - hold_task: {stage: job0, attempt: 0, point: after_commit}
  - {speculate: {stage: job0}, at: {commit_reply: {stage: job0}}}
  - {speculate: {stage: job0, partitions: [0]}, at: {executor_lost: 1}}
  - {kill_executor: 1, at: {task_start: {stage: job0, attempt: 1}}}
