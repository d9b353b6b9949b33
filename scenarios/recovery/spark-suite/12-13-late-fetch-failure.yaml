# job0[1]'s failure arrives during the rerun of pairs[0], or once job0 has started again. Either way it names
# the old copy, and starts nothing but its own retry.
matrix: {during: [pairs, job0]}
include: ../jobs/_one_shuffle.yaml
cluster: {recovery: executor, fetch_retries: 0}
faults:
  - drop_fetch: {stage: pairs, partitions: [0]}
  - hold: {message: report, stage: job0, partitions: [1], until: {stage_start: "${during}", nth: 2}}
expect:
  recomputed: {pairs: [0]}
  stages: {pairs: {tasks_launched: 3}, job0: {tasks_launched: 4}}
