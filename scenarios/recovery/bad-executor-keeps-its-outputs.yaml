# Every reducer fails on executor 1, which is excluded at the second failure. It still serves its four outputs.
include: jobs/_wide.yaml
cluster: {exclude_after: 2}
faults:
  - kill_task: {stage: job0, executor: 1, times: always}
expect:
  recomputed: {}
  retried: {job0: [1, 1]}
