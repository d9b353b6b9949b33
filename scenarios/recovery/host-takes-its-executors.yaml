# Host 1 has executors 1 and 3, so the odd outputs go, with the odd reducers.
include: jobs/_wide.yaml
cluster: {executors: 4, hosts: 2}
faults:
  - {kill_host: 1, at: {stage_done: pairs}}
expect:
  recomputed: {pairs: [1, 3, 5, 7]}
  retried: {job0: [1, 3]}
