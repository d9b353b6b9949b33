# The first attempt at pairs[1] never moves. The timer, though it comes twice, starts one speculative attempt,
# which wins. A cancelled attempt is not a retry.
include: jobs/_one_shuffle.yaml
cluster: {speculation: true}
faults:
  - hold_task: {stage: pairs, partitions: [1], attempt: 0, point: {record: 3}, until: never}
  - duplicate: {message: timer}
expect:
  recomputed: {}
  retried: {}
  stages: {pairs: {tasks_launched: 3}}
