# pairs[1] fails three times and registers, which clears its count. When its repair fails too, that is a
# first failure and not a fourth.
include: jobs/_one_shuffle.yaml
faults:
  - kill_task: {stage: pairs, partitions: [1], times: 3}
  - delete_output: {stage: pairs, partitions: [1]}
    at: {stage_done: pairs}
  - kill_task: {stage: pairs, partitions: [1], attempt: 4}
expect:
  retried: {pairs: [1, 1, 1, 1]}
  recomputed: {pairs: [1]}
