# job1[0] reads the cache. job1[1] finds its block gone, goes back to the shuffle, and finds pairs[0] gone
# too: three launches, none of them a retry.
include: jobs/_cached.yaml
faults:
  - {evict_cache: {dataset: counts, partitions: [1]}, at: {job_done: 0}}
  - {delete_output: {stage: pairs, partitions: [0]}, at: {job_done: 0}}
expect:
  recomputed: {pairs: [0]}
  retried: {}
  stages: {job1: {tasks_launched: 4}}
