# job0[0] was launched before pairs[1, 4, 7] moved, and fetches after executor 1 has gone. Only it runs again,
# under any policy, and its failure is charged to nobody: one charge would abort the job.
include: jobs/_wide.yaml
cluster: {executors: 3, max_stage_attempts: 1, recovery: "${policy}"}
matrix: {policy: [precise, executor, host]}
faults:
  - {decommission: 1, at: {stage_done: pairs}}
  - hold_task: {stage: job0, partitions: [0], until: {executor_lost: 1}}
expect:
  recomputed: {}
  stages: {job0: {tasks_launched: 5}}
