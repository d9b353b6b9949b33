# Four failures, but two for each stage. Every one of them drops first[0], which is on executor 0 too.
include: ../jobs/_two_shuffles.yaml
cluster: {recovery: executor, fetch_retries: 0}
faults:
  - drop_fetch: {stage: first, partitions: [0], reducers: [0], times: 2}
  - drop_fetch: {stage: second, partitions: [0], reducers: [0], times: 2}
expect:
  recomputed: {first: [0, 0, 0, 0], second: [0, 0]}
