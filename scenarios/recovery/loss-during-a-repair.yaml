# pairs[1] goes after the check, while pairs[0] is being redone, so it takes a second round.
include: jobs/_one_shuffle.yaml
faults:
  - {delete_output: {stage: pairs, partitions: [0]}, at: {stage_done: pairs}}
  - {delete_output: {stage: pairs, partitions: [1]}, at: {task_done: {stage: pairs, partition: 0, attempt: 1}}}
expect:
  recomputed: {pairs: [0, 1]}
  stages: {job0: {attempts: 3}}
