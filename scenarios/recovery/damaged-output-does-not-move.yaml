# pairs[4] is corrupt, so it stays on executor 1 and dies there. pairs[1] and pairs[7] are saved.
include: jobs/_wide.yaml
cluster: {executors: 3}
faults:
  - {corrupt_output: {stage: pairs, partitions: [4]}, at: {task_done: {stage: pairs, partition: 4}}}
  - {decommission: 1, at: {task_done: {stage: pairs, partition: 4}}}
expect:
  recomputed: {pairs: [4]}
