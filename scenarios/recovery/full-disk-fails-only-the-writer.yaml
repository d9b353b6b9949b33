# Each failed write is a task failure; the third attempt has room. The second fault is on a saved file.
include: jobs/_one_shuffle.yaml
jobs:
  - {saveAsTextFile: counts, path: out}
faults:
  - disk_full: {stage: pairs, partitions: [0], times: 2}
  - disk_full: {stage: job0, partitions: [1]}
expect:
  retried: {pairs: [0, 0], job0: [1]}
  recomputed: {}
