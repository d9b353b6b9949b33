# The answer to job0[0]'s check is held until job0[1] has failed too. No reader starts in the meantime, so
# both losses are repaired in one round.
include: jobs/_one_shuffle.yaml
faults:
  - {delete_output: {stage: pairs}, at: {stage_done: pairs}}
  - hold: {message: check_reply, until: {task_failed: {stage: job0, partition: 1}}}
expect:
  recomputed: {pairs: [0, 1]}
  stages: {job0: {attempts: 2, tasks_launched: 4}}
