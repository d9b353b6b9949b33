# job0[0] dies after committing its file, and job0[1] with its executor as the right is granted. Each right
# is freed, and only the files of the retries are published. SPARK-39195 is the duplicate that this avoids.
include: jobs/_save.yaml
faults:
  - kill_task: {stage: job0, partitions: [0], point: after_commit}
  - {kill_executor: 1, at: {commit_request: {stage: job0, partition: 1}}}
expect:
  retried: {job0: [0, 1]}
