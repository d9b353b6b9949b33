# While executor 1 is cut off, the reducer there cannot fetch pairs[0], and the others cannot fetch pairs[1].
include: jobs/_wide.yaml
cluster: {executors: 3}
faults:
  - isolate: {executor: 1, until: {fetch_failed: job0}}
    at: {stage_done: pairs}
expect:
  recomputed: {pairs: [0, 1]}
