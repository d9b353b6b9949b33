# The readers stop at pairs[0], so it falls to the check to notice the other six, in the same round.
include: jobs/_wide.yaml
faults:
  - {delete_output: {stage: pairs, partitions: [0]}, at: {stage_done: pairs}}
  - {delete_output: {stage: pairs, partitions: [1], file: data}, at: {stage_done: pairs}}
  - {delete_output: {stage: pairs, partitions: [2], file: index}, at: {stage_done: pairs}}
  - {corrupt_output: {stage: pairs, partitions: [3], file: data}, at: {stage_done: pairs}}
  - {corrupt_output: {stage: pairs, partitions: [4], file: index}, at: {stage_done: pairs}}
  - {truncate_output: {stage: pairs, partitions: [5], file: data}, at: {stage_done: pairs}}
  - {truncate_output: {stage: pairs, partitions: [6], file: index}, at: {stage_done: pairs}}
expect:
  recomputed: {pairs: [0, 1, 2, 3, 4, 5, 6]}
  stages: {job0: {attempts: 2}}
