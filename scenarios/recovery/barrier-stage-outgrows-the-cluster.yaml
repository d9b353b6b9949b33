# Two cores are left for four tasks that must run together.
include: jobs/_barrier.yaml
faults:
  - {kill_executor: {executor: 1, restart: false}, at: {stage_start: pairs}}
expect:
  outcome: aborted
  error: needs 4 cores at once
