# SPARK-13931, https://github.com/apache/spark/pull/16855
# pairs completes with a speculative attempt at pairs[1] still running, and then loses pairs[0]. The defect
# leaves the rerun to that finished stage attempt, which launches nothing.
include: ../recovery/jobs/_one_shuffle.yaml
faults:
  - {speculate: {stage: pairs, partitions: [1]}, at: {task_done: {stage: pairs, partition: 0}}}
  - {kill_executor: 0, at: {stage_done: pairs}}
expect:
  recomputed: {pairs: [0]}
