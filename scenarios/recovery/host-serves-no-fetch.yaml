# Host 1 is alive but serves no fetch. pairs[1] is tried there once more; then all four go to executor 0 together.
include: jobs/_wide.yaml
cluster: {exclude_after: 2}
faults:
  - drop_fetch: {host: 1, times: always}
expect:
  recomputed: {pairs: [1, 1, 3, 5, 7]}
  stages: {job0: {attempts: 3}}
