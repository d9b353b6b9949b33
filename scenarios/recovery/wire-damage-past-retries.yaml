# job0[0] gives up on pairs[0], and after that repair on pairs[1]: the files are sound, so the first check
# could not have warned of the second.
include: jobs/_one_shuffle.yaml
cluster: {fetch_retries: 1}
faults:
  - corrupt_fetch: {stage: pairs, partitions: [0], reducers: [0], times: 2}
  - truncate_fetch: {stage: pairs, partitions: [1], reducers: [0], times: 2}
expect:
  recomputed: {pairs: [0, 1]}
  stages: {job0: {attempts: 3, tasks_launched: 4}}
