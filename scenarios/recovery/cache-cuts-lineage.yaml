# All of counts is cached, so job1 never misses the shuffle behind it.
include: jobs/_cached.yaml
faults:
  - {delete_output: {stage: pairs}, at: {job_done: 0}}
expect:
  recomputed: {}
  stages: {job1: {tasks_launched: 2}}
