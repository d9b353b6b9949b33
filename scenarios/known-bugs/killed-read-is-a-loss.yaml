# CELEBORN-1838, https://github.com/apache/celeborn/pull/3070
# job0[0] beats its speculative attempt while job0[1] waits for a core. The defect takes the loser's end for a
# failed fetch, and recomputes a sound output.
include: ../recovery/jobs/_one_shuffle.yaml
cluster: {pin: {job0: {1: [0]}}}
faults:
  - {speculate: {stage: job0, partitions: [0]}, at: {stage_start: job0}}
expect:
  recomputed: {}
  stages: {job0: {tasks_launched: 3}}
