# Daft 7306, https://github.com/Eventual-Inc/Daft/pull/7306
# Executor 1 dies under its first task, and is replaced. The defect leaves the successor idle while tasks wait.
include: ../recovery/jobs/_wide.yaml
cluster: {placement: any}
faults:
  - {kill_executor: 1, at: {stage_start: pairs}}
expect:
  recomputed: {}
  retried: {pairs: [1]}
