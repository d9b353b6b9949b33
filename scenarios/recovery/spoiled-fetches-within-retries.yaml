# A block gets four tries and each of these loses three, so the scheduler never hears of it.
include: jobs/_wide.yaml
faults:
  - drop_fetch: {stage: pairs, partitions: [5], times: 3}
  - corrupt_fetch: {stage: pairs, partitions: [2], times: 3}
  - truncate_fetch: {stage: pairs, partitions: [7], times: 3}
expect:
  recomputed: {}
  retried: {}
  stages: {job0: {attempts: 1, tasks_launched: 4}}
