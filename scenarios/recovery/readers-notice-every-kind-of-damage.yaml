# Each fresh copy of pairs[0] is damaged in another way, and each time a reader has to notice: job0[0] reads
# it locally and job0[1] over a socket. Six losses are six repairs.
include: jobs/_one_shuffle.yaml
cluster: {max_stage_attempts: 7}
faults:
  - {delete_output: {stage: pairs, partitions: [0], file: data}, at: {stage_done: pairs}}
  - {delete_output: {stage: pairs, partitions: [0], file: index}, at: {stage_done: pairs, nth: 2}}
  - {corrupt_output: {stage: pairs, partitions: [0], file: data}, at: {stage_done: pairs, nth: 3}}
  - {corrupt_output: {stage: pairs, partitions: [0], file: index}, at: {stage_done: pairs, nth: 4}}
  - {truncate_output: {stage: pairs, partitions: [0], file: data}, at: {stage_done: pairs, nth: 5}}
  - {truncate_output: {stage: pairs, partitions: [0], file: index}, at: {stage_done: pairs, nth: 6}}
expect:
  recomputed: {pairs: [0, 0, 0, 0, 0, 0]}
  stages: {job0: {attempts: 7, tasks_launched: 14}}
