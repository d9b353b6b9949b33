# Found by restage explore. A late repeat of an old check reply passed for the answer to a new check, and a
# reader was given a deleted output. Replies name no check, so a repeat must wait until none is unanswered.
cluster: {executors: 1, fetch_retries: 2}
datasets:
  n0: {range: 31, partitions: 2}
  d0: {map: n0, key: "value % 12"}
  d1: {map: d0, key: "(key + value) % 3"}
  g2: {cogroup: [d1, d0]}
  d2: {mapValues: g2, value: "size(value._1) + size(value._2)"}
  g3: {cogroup: [d2, d1]}
  d3: {mapValues: g3, value: "size(value._1) + size(value._2)"}
jobs:
  - {take: d2, n: 8}
  - count: d3
faults:
  - drop_fetch: {stage: d0, partitions: [0], times: 9}
  - hold: {message: check_reply, stage: d0}
    at: {job_done: 0}
  - delete_output: {stage: d0}
    at: {stage_done: d0, nth: 4}
  - duplicate: {message: check_reply, stage: d0}
    until: {stage_done: d1->g3}
expect: {outcome: aborted}
