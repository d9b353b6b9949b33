# Both jobs have readers that miss pairs[1]. It is computed once for the two of them, and once more.
include: jobs/_one_shuffle.yaml
cluster: {cores: 2}
jobs:
  - collect: counts
  - {count: counts, concurrent: true}
faults:
  - {delete_output: {stage: pairs, partitions: [1]}, at: {stage_done: pairs}}
expect:
  recomputed: {pairs: [1]}
  stages: {pairs: {tasks_launched: 3}}
