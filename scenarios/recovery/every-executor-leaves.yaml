# Executor 0 has nobody to hand pairs[0] to, and goes. Executor 1 waits for the replacement, and saves pairs[1].
include: jobs/_one_shuffle.yaml
faults:
  - {decommission: 0, at: {stage_start: pairs}}
  - {decommission: 1, at: {stage_start: pairs}}
expect:
  recomputed: {pairs: [0]}
