# Whatever a dead attempt left on disk, even a committed output, was never registered and is never read.
include: jobs/_wide.yaml
faults:
  - kill_task: {stage: pairs, partitions: [0], point: {record: 5}}
  - kill_task: {stage: pairs, partitions: [1], point: before_commit}
  - kill_task: {stage: pairs, partitions: [2], point: after_commit}
  - kill_task: {stage: job0, partitions: [0], point: start}
  - kill_task: {stage: job0, partitions: [3], point: after_fetch}
expect:
  retried: {pairs: [0, 1, 2], job0: [0, 3]}
  recomputed: {}
