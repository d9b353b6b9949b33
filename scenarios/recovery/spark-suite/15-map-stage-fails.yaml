# With a limit of one, the first failure ends the job, and job0 never starts.
include: ../jobs/_one_shuffle.yaml
cluster: {max_task_failures: 1}
faults:
  - kill_task: {stage: pairs, partitions: [0]}
expect:
  outcome: aborted
  error: max_task_failures
  stages: {job0: {tasks_launched: 0}}
