# No fetch of executor 1's first copies gets through. The host policy drops all four at the first failure, and
# exclusion at the second. Those that were never tried are not held against the fault.
include: jobs/_wide.yaml
cluster: {recovery: "${policy}", exclude_after: 2}
matrix: {policy: [precise, host]}
faults:
  - drop_fetch: {stage: pairs, partitions: [1, 3, 5, 7], attempt: 0, times: always}
expect:
  recomputed: {pairs: [1, 3, 5, 7]}
