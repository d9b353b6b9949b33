# The service, if there is one, dies with its host.
matrix: {service: [false, true]}
include: ../jobs/_one_shuffle.yaml
cluster: {recovery: executor, shuffle_service: "${service}"}
faults:
  - {kill_host: 0, at: {stage_done: pairs}}
expect:
  recomputed: {pairs: [0]}
  retried: {job0: [0]}
