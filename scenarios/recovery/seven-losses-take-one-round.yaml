# The readers stop at pairs[0]; the check finds the other six. A round for each would pass the limit of four.
include: jobs/_wide.yaml
faults:
  - delete_output: {stage: pairs, partitions: [0, 1, 2, 3, 5, 6, 7]}
    at: {stage_done: pairs}
expect:
  recomputed: {pairs: [0, 1, 2, 3, 5, 6, 7]}
  stages: {pairs: {attempts: 2}, job0: {attempts: 2}}
