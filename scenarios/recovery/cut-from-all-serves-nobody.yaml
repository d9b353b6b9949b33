# Executor 1 is given up with pairs[1, 4, 7] and job0[1]. The two reducers that have its address fail too.
include: jobs/_wide.yaml
cluster: {executors: 3}
faults:
  - isolate: {executor: 1, from: all}
    at: {stage_done: pairs}
expect:
  recomputed: {pairs: [1, 4, 7]}
  retried: {job0: [1]}
  stages: {job0: {tasks_launched: 7}}
