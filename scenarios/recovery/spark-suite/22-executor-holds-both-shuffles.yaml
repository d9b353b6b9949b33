# The failure drops second[0] and first[0], both on executor 0, and the one needs the other.
include: ../jobs/_two_shuffles.yaml
cluster: {recovery: executor, fetch_retries: 0}
faults:
  - drop_fetch: {stage: second, partitions: [0], reducers: [1]}
expect:
  recomputed: {first: [0], second: [0]}
