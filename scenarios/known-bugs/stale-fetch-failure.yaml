# SPARK-8103, https://github.com/apache/spark/pull/6750
# job0[1]'s failure arrives after the repair and names the old copy. The defect throws the new one away.
include: ../recovery/jobs/_one_shuffle.yaml
faults:
  - {delete_output: {stage: pairs, partitions: [0]}, at: {stage_done: pairs}}
  - hold: {message: report, stage: job0, partitions: [1], until: {stage_done: pairs, nth: 2}}
expect:
  recomputed: {pairs: [0]}
