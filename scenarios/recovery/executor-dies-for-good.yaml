# Executor 1 has finished pairs[1] and pairs[3], and been sent pairs[5]. Executor 0 does the rest.
include: jobs/_wide.yaml
faults:
  - kill_executor: {executor: 1, restart: false}
    at: {task_done: {stage: pairs, partition: 3}}
expect:
  recomputed: {pairs: [1, 3]}
  retried: {pairs: [5]}
  stages: {pairs: {tasks_launched: 11}}
