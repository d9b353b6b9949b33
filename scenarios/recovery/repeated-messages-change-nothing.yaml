# Executor 1 dies with pairs[1] and job0[1]; job0[0] fails its fetch. Each message about it comes twice, and
# the cost is that of hearing it once. With a limit of two, counting the death twice would abort.
include: jobs/_one_shuffle.yaml
cluster: {max_task_failures: 2}
faults:
  - {kill_executor: 1, at: {stage_done: pairs}}
  - duplicate: {message: report, stage: pairs, times: always}
  - duplicate: {message: report, stage: job0, times: always}
  - duplicate: {message: executor_lost, executor: 1}
  - duplicate: {message: executor_added, executor: 1}
  - duplicate: {message: check_reply}
expect:
  recomputed: {pairs: [1]}
  retried: {job0: [1]}
  stages: {pairs: {tasks_launched: 3}, job0: {tasks_launched: 4}}
