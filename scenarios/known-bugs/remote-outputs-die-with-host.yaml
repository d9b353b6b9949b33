# Uniffle 1011, https://github.com/apache/uniffle/issues/1011
# Host 1 dies, and only the reducer that ran there is lost. The defect makes pairs[1, 3, 5, 7] again, though
# the store has them.
include: ../recovery/jobs/_wide.yaml
cluster: {shuffle_service: remote}
faults:
  - {kill_host: 1, at: {stage_done: pairs}}
expect:
  recomputed: {}
  retried: {job0: [1]}
