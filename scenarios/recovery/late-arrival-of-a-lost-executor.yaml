# Incarnation 1 of executor 1 is lost before the news that it joined. Its successor is still on the way when
# pairs[0] fails, so there is another executor, and executor 0 is excluded.
include: jobs/_one_shuffle.yaml
cluster: {exclude_after: 1}
faults:
  - {kill_executor: 1, at: {stage_start: pairs}}
  - {kill_executor: 1, at: {task_at: {stage: pairs, partition: 0}}}
  - hold: {message: executor_added, until: {executor_lost: 1, nth: 2}}
  - hold: {message: executor_added, until: {task_failed: pairs}}
    at: {executor_added: 1}
  - kill_task: {stage: pairs, partitions: [0], point: before_commit}
  - hold_task: {stage: pairs, partitions: [0], point: before_commit, until: {executor_added: 1}}
expect:
  recomputed: {}
  retried: {pairs: [0, 1]}
