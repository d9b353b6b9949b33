# Executor 1 gets its notice with pairs[1, 4] done and pairs[7] just launched. All three move before it dies.
include: jobs/_wide.yaml
cluster: {executors: 3, shuffle_service: "${service}"}
matrix: {service: [false, true]}
faults:
  - {decommission: 1, at: {task_done: {stage: pairs, partition: 4}}}
  - {kill_host: 1, at: {executor_added: 1}}
expect:
  recomputed: {}
  stages: {pairs: {tasks_launched: 8}}
