# Dying with an executor counts against a task, so one that keeps doing so ends the job.
include: jobs/_one_shuffle.yaml
cluster: {max_task_failures: 2}
faults:
  - {kill_executor: 1, at: {task_start: {stage: pairs, partition: 1}}}
  - {kill_executor: 1, at: {task_start: {stage: pairs, partition: 1}, nth: 2}}
expect:
  outcome: aborted
  error: "failed 2 times (max_task_failures); last failure: its executor was lost"
  retried: {pairs: [1, 1]}
