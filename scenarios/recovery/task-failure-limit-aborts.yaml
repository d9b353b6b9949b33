# The fourth failure of one partition aborts, so the reducers never start.
include: jobs/_one_shuffle.yaml
faults:
  - kill_task: {stage: pairs, partitions: [1], times: 4}
expect:
  outcome: aborted
  error: "task pairs[1] failed 4 times (max_task_failures)"
  retried: {pairs: [1, 1, 1, 1]}
  stages: {job0: {tasks_launched: 0}}
