# Both jobs need pairs. The tasks of other, which only job1 needs, would never end if they were not cancelled.
cluster: {cores: 2}
datasets:
  numbers: {range: 24, partitions: 2}
  pairs:   {map: numbers, key: "value % 4", value: "1"}
  other:   {map: numbers, key: "value % 4"}
  counts:  {reduceByKey: pairs, with: "a + b", partitions: 2}
  joined:  {join: [counts, other], partitions: 2}
jobs:
  - collect: counts
  - {count: joined, concurrent: true}
faults:
  - kill_task: {stage: pairs, partitions: [0], times: always}
  - hold_task: {stage: other, until: never}
expect:
  outcome: [{aborted: max_task_failures}, {aborted: max_task_failures}]
  retried: {pairs: [0, 0, 0, 0]}
