# The store is asked what else it lacks, so three losses take one round.
include: jobs/_wide.yaml
cluster: {shuffle_service: remote}
faults:
  - {delete_output: {stage: pairs, partitions: [1]}, at: {stage_done: pairs}}
  - {corrupt_output: {stage: pairs, partitions: [2]}, at: {stage_done: pairs}}
  - {truncate_output: {stage: pairs, partitions: [6]}, at: {stage_done: pairs}}
expect:
  recomputed: {pairs: [1, 2, 6]}
  stages: {job0: {attempts: 2}}
