# Celeborn 2639, https://github.com/apache/celeborn/pull/2639
# pairs[2] fails when pairs[0, 1] are done and pairs[3] is not. All four run again. The defect lets the first two
# outputs stand.
include: ../recovery/jobs/_barrier.yaml
faults:
  - kill_task: {stage: pairs, partitions: [2]}
expect:
  recomputed: {pairs: [0, 1]}
  stages: {pairs: {tasks_launched: 8}}
