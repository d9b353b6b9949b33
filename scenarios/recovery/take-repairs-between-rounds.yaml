# job0[0] yields one record of the two wanted. The second round, of job0[1] and job0[2], repairs pairs[6]
# and keeps the first round's record; job0[3] is never needed.
include: jobs/_wide.yaml
cluster: {executors: 1}
jobs:
  - {take: counts, n: 2}
faults:
  - delete_output: {stage: pairs, partitions: [6]}
    at: {task_done: {stage: job0, partition: 0}}
expect:
  recomputed: {pairs: [6]}
  results: [[[0, 24], [1, 24]]]
  stages: {job0: {tasks_launched: 4}}
