# job0[0] has read the old salts, and reports while salted runs again. Spark keeps that result.
include: _salted.yaml
cluster: {executors: 2, cores: 2, order: fixed}
faults:
  - drop_fetch: {stage: salted, partitions: [0], reducers: [1], times: 4}
  - hold: {message: report, stage: job0, partitions: [0], until: {task_start: {stage: salted, attempt: 1}}}
expect: {outcome: any} # Spark cannot take a result back, so it may abort
