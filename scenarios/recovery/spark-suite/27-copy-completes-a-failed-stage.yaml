# The speculative attempt at second[1] has read first[0] by the time the original tries and fails. It
# completes the stage, so first[0] is no longer needed and second has no more tasks.
include: ../jobs/_two_shuffles.yaml
cluster: {speculation: true}
faults:
  - hold_task:
      stage: second
      partitions: [1]
      attempt: 0
      until: {task_at: {stage: second, partition: 1, attempt: 1, point: after_fetch}}
  - hold_task: {stage: second, partitions: [1], attempt: 1, point: after_fetch, until: {fetch_failed: second}}
  - delete_output: {stage: first, partitions: [0]}
    at: {task_at: {stage: second, partition: 1, attempt: 1, point: after_fetch}}
expect:
  recomputed: {}
  stages: {second: {tasks_launched: 3}}
