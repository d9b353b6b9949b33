# Trino 22472, https://github.com/trinodb/trino/pull/22472
# pairs[1] has written its output when its executor dies, unreported. The defect never replaces it.
include: ../recovery/jobs/_one_shuffle.yaml
faults:
  - {kill_executor: 1, at: {task_at: {stage: pairs, partition: 1, point: after_commit}}}
expect:
  retried: {pairs: [1]}
  recomputed: {}
