# The job carries on while one executor lives. The later job has nowhere to run either.
include: jobs/_one_shuffle.yaml
jobs:
  - collect: counts
  - count: counts
faults:
  - {kill_executor: {executor: 0, restart: false}, at: {stage_start: pairs}}
  - {kill_executor: {executor: 1, restart: false}, at: {stage_done: pairs}}
expect:
  outcome: [{aborted: no executor is left}, {aborted: no executor is left}]
