# SPARK-23433, https://github.com/apache/spark/pull/21131
# second[1] succeeds while first[0] is being repaired for second[0]. The defect's retry runs it all the same.
include: ../recovery/jobs/_two_shuffles.yaml
faults:
  - drop_fetch: {stage: first, partitions: [0], reducers: [0], times: 4}
expect:
  recomputed: {first: [0]}
  stages: {second: {tasks_launched: 3}}
