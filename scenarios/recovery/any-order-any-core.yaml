# Wherever tasks run and however they report, every reducer needs the two deleted outputs and no others.
matrix: {order: [seeded, free]}
include: jobs/_wide.yaml
cluster: {cores: 2, placement: any, order: "${order}"}
faults:
  - {delete_output: {stage: pairs, partitions: [2, 7]}, at: {stage_done: pairs}}
  - kill_task: {stage: pairs, partitions: [4]}
expect:
  recomputed: {pairs: [2, 7]}
  retried: {pairs: [4]}
