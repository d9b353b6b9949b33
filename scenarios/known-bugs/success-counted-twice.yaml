# SPARK-22681, https://github.com/apache/spark/pull/19877
# The success of job0[0] is delivered twice while job0[1] is still to come, and the defect counts it twice.
include: ../recovery/jobs/_one_shuffle.yaml
cluster: {executors: 1}
faults:
  - duplicate: {message: report, stage: job0, partitions: [0]}
expect:
  results: [[[0, 6], [1, 6], [2, 6], [3, 6]]]
