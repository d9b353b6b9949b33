# job0[0] has committed a file made from the old scattered[1]. Nothing is published before the job ends, so
# it is simply written again. The files hold random sums, which a run without faults need not match.
include: jobs/_scattered.yaml
cluster: {executors: 1}
jobs:
  - {saveAsTextFile: partial, path: out}
faults:
  - delete_output: {stage: scattered, partitions: [1]}
    at: {task_done: {stage: job0, partition: 0}}
expect:
  recomputed: {scattered: [1]}
  stages: {job0: {tasks_launched: 4}}
