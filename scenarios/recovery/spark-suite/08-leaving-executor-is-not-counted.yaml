# Four attempts fail, as in case 7. The first failure is a fetch from an executor that is leaving, so only three
# count, and the job goes on.
include: ../jobs/_one_shuffle.yaml
cluster: {fetch_retries: 0}
faults:
  - decommission: {executor: 0, migrate: false, until: {fetch_failed: job0}}
    at: {stage_done: pairs}
  - drop_fetch: {stage: pairs, partitions: [0], reducers: [0], times: 4}
expect:
  recomputed: {pairs: [0, 0, 0, 0]}
  stages: {job0: {attempts: 5}}
