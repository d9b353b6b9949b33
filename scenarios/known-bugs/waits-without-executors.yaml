# Ballista 2029, https://github.com/apache/datafusion-ballista/issues/2029
# The only executor is gone for good, so the job aborts. With the defect it hangs.
include: ../recovery/jobs/_one_shuffle.yaml
cluster: {executors: 1}
faults:
  - {kill_executor: {executor: 0, restart: false}, at: {stage_start: pairs}}
expect:
  outcome: aborted
  error: no executor is left
