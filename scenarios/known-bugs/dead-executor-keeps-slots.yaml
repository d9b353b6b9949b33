# SPARK-27348, https://github.com/apache/spark/pull/26980
# pairs[1] goes with executor 1 and moves to executor 0. The defect sends it to the dead one, and waits.
include: ../recovery/jobs/_one_shuffle.yaml
faults:
  - {kill_executor: {executor: 1, restart: false}, at: {stage_start: pairs}}
expect:
  retried: {pairs: [1]}
