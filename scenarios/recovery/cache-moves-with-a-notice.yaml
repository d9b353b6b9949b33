# The shuffle is deleted after job0, so job1 can only read the cache. job1[1] looks for counts[1] at its old
# address, misses it, and then finds it on executor 0.
include: jobs/_cached.yaml
faults:
  - {delete_output: pairs, at: {job_done: 0}}
  - {decommission: 1, at: {job_done: 0}}
  - hold_task: {stage: job1, partitions: [1], until: {executor_lost: 1}}
expect:
  recomputed: {}
  stages: {job1: {tasks_launched: 3}}
