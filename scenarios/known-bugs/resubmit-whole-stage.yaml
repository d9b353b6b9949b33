# CELEBORN-955, https://github.com/apache/celeborn/pull/1924
# One output is gone, so one map runs again. The defect reruns the sound pairs[0] as well.
include: ../recovery/jobs/_one_shuffle.yaml
faults:
  - {delete_output: {stage: pairs, partitions: [1]}, at: {stage_done: pairs}}
expect:
  recomputed: {pairs: [1]}
