# job0 completes the checkpoint, so every copy of scattered[0] is the same, and job1[0] stands.
include: 36-41-indeterminate-after-one-result.yaml
jobs:
  - count: scattered
  - {reduce: partial, with: "a + b"}
expect:
  recomputed: {scattered: [0]}
  results: [2000, 2000]
  stages: {job1: {tasks_launched: 3}}
