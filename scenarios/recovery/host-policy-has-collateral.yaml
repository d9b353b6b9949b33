# pairs[3] is on executor 0, with pairs[0] and pairs[6]. Executor 2 shares that host and holds pairs[2] and
# pairs[5].
include: jobs/_wide.yaml
cluster: {executors: 3, hosts: 2, recovery: host}
faults:
  - {delete_output: {stage: pairs, partitions: [3]}, at: {stage_done: pairs}}
expect:
  recomputed: {pairs: [0, 2, 3, 5, 6]}
