# Executor 0 has finished pairs[0] and been sent pairs[2]. The stage makes both up without a new attempt.
include: ../jobs/_wide.yaml
cluster: {recovery: executor}
faults:
  - {kill_executor: 0, at: {task_done: {stage: pairs, partition: 0}}}
expect:
  recomputed: {pairs: [0]}
  retried: {pairs: [2]}
  stages: {pairs: {attempts: 1}}
