# second[0] is on executor 0 and first[0] on executor 2, of the same host. Both go, and one needs the other.
include: ../jobs/_two_shuffles.yaml
cluster: {executors: 3, hosts: 2, shuffle_service: true, recovery: host, fetch_retries: 0, pin: {first: {0: [2]}}}
faults:
  - drop_fetch: {stage: second, partitions: [0], reducers: [1]}
expect:
  recomputed: {first: [0], second: [0]}
