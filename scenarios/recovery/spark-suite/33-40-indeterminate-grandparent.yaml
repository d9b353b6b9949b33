# unsalted[0] needs a new salted[0], which makes unsalted[1] stale. Spark would redo salted[1] too, unless it
# compares checksums.
include: ../jobs/_salted.yaml
faults:
  - {delete_output: {stage: unsalted, partitions: [0]}, at: {stage_done: unsalted}}
  - {delete_output: {stage: salted, partitions: [0]}, at: {stage_done: unsalted}}
expect:
  recomputed: {salted: [0], unsalted: [0, 1]}
  results: [[[0, 80], [1, 80], [2, 80]]]
