# Host 1 is alive but serves no fetch. pairs[1] fails, then pairs[3]; that excludes it, and pairs[5, 7] go too.
include: jobs/_wide.yaml
cluster: {exclude_after: 2}
faults:
  - drop_fetch: {host: 1, times: always}
expect:
  recomputed: {pairs: [1, 3, 5, 7]}
  stages: {job0: {attempts: 3}}
