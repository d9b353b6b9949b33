# FLINK-13055, https://github.com/apache/flink/pull/9165
# Both outputs are gone and the failure names the first. The defect sends the readers back to find the second.
include: ../recovery/jobs/_one_shuffle.yaml
faults:
  - {delete_output: {stage: pairs}, at: {stage_done: pairs}}
expect:
  recomputed: {pairs: [0, 1]}
  stages: {job0: {attempts: 2}}
