# job0 reads both o and m. job0[0] misses o[0], and job0[1] misses m[0]. The new m[0] arrives while o[0] is
# being repaired from the old n, so that attempt is cancelled and all of n and o is redone.
include: _three_scatters.yaml
cluster: {cores: 2, fetch_retries: 0}
jobs:
  - {reduce: both, with: "a + b"}
faults:
  - drop_fetch: {stage: o, partitions: [0], reducers: [0]}
  - {drop_fetch: {stage: m, partitions: [0], reducers: [1]}, at: {stage_done: o}}
  - hold_task: {stage: o, partitions: [0], attempt: 1, point: after_fetch, until: {stage_done: m, nth: 2}}
expect:
  recomputed: {m: [0], n: [0, 1], o: [0, 1]}
  results: [4000]
  stages: {o: {tasks_launched: 5}}
