# All four tries at one block fail. The check finds the other seven outputs sound, so only the one that
# could not be fetched is redone, and only its reader starts again.
include: jobs/_wide.yaml
faults:
  - drop_fetch: {stage: pairs, partitions: [5], reducers: [2], times: 4}
expect:
  recomputed: {pairs: [5]}
  retried: {}
  stages: {job0: {tasks_launched: 5}}
