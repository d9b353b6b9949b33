# The regression from the first fix for SPARK-25250, https://github.com/apache/spark/pull/24359
# second[0] finishes on executor 0; second[1] fails a fetch from there, which drops first[0] and second[0].
# The defect still has second[0] down as finished, and the stage never completes.
include: ../recovery/jobs/_two_shuffles.yaml
cluster: {recovery: executor}
faults:
  - drop_fetch: {stage: first, partitions: [0], reducers: [1], times: 4}
expect:
  recomputed: {first: [0], second: [0]}
