# The first attempt's request is held until a speculative attempt has been granted the right, and is refused.
# The reply to job0[0] comes twice, and it commits once.
include: jobs/_save.yaml
cluster: {speculation: true}
faults:
  - hold:
      message: commit_request
      stage: job0
      partitions: [1]
      attempt: 0
      until: {commit_reply: {stage: job0, partition: 1, attempt: 1}}
  - duplicate: {message: commit_reply, stage: job0, partitions: [0]}
expect:
  retried: {}
  stages: {job0: {tasks_launched: 3}}
