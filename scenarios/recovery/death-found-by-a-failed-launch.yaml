# Nobody announces the death of executor 1 until the launch of job0[1] has failed there. That does not count
# against the task, so a limit of one is enough. Hearing of it twice changes nothing.
include: jobs/_one_shuffle.yaml
cluster: {max_task_failures: 1}
faults:
  - kill_executor: {executor: 1, until: {launch_failed: {stage: job0, partition: 1}}}
    at: {stage_done: pairs}
  - duplicate: {message: launch_failed, stage: job0, partitions: [1]}
expect:
  recomputed: {pairs: [1]}
  retried: {job0: [1]}
