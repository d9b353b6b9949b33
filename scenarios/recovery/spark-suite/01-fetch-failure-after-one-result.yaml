# job0[0] is done when job0[1] cannot fetch from executor 0, whose one output is redone.
include: ../jobs/_one_shuffle.yaml
cluster: {recovery: executor, fetch_retries: 0}
faults:
  - drop_fetch: {stage: pairs, partitions: [0], reducers: [1]}
expect:
  recomputed: {pairs: [0]}
  stages: {job0: {tasks_launched: 3}}
