# o[0] has finished when o[1] misses n[0], which needs a new m[0]. All that came from the old one is redone:
# n[1] and o[0] as well. Spark would redo m[1] too.
include: _three_scatters.yaml
cluster: {executors: 1}
faults:
  - {delete_output: {stage: n, partitions: [0]}, at: {task_done: {stage: o, partition: 0}}}
  - {delete_output: {stage: m, partitions: [0]}, at: {task_done: {stage: o, partition: 0}}}
expect:
  recomputed: {m: [0], n: [0, 1], o: [0]}
  results: [2000]
