# second fails three times and completes. job0's failure has it run again, on the fifth copy of first[0],
# and that failure counts as its first.
include: ../jobs/_two_shuffles.yaml
cluster: {recovery: executor, fetch_retries: 0}
faults:
  - drop_fetch: {stage: first, partitions: [0], reducers: [0], times: 3}
  - drop_fetch: {stage: second, partitions: [0], reducers: [0]}
  - drop_fetch: {stage: first, partitions: [0], reducers: [0], attempt: 4}
expect:
  recomputed: {first: [0, 0, 0, 0, 0], second: [0]}
