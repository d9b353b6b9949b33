# The service goes on serving the output of executor 0, so only its running task is lost.
include: 02-executor-lost-without-service.yaml
cluster: {recovery: executor, shuffle_service: true}
expect:
  recomputed: {}
  retried: {job0: [0]}
