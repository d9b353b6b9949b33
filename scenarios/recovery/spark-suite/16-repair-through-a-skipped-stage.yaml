# job1 skips pairs, which job0 completed, and then needs one of its partitions after all.
include: ../jobs/_one_shuffle.yaml
cluster: {recovery: executor}
jobs:
  - collect: counts
  - collect: counts
faults:
  - {delete_output: {stage: pairs, partitions: [0]}, at: {job_done: 0}}
expect:
  recomputed: {pairs: [0]}
  stages: {pairs: {attempts: 2, tasks_launched: 3}}
