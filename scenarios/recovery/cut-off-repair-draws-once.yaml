# The loss of sorted[0] costs all that host 0 holds: drawn->sorted[0] and drawn->sums[0] too. The second is remade on the cut-off
# executor 1, which draws afresh, so drawn->sorted[0] and sorted[0] are redone once more. There it ends, as the new draw is read
# where it is. No limit would end it: each round completes every stage, and so clears its charges.
cluster: {executors: 2, placement: any, recovery: host, shuffle_service: true}
datasets:
  numbers: {range: 100, partitions: 2}
  drawn: {mapValues: numbers, value: "floor(rand() * 1000)", cache: true} # one key, so only job0[0] fetches
  sorted: {sortByKey: drawn, partitions: 1}
  sums: {reduceByKey: drawn, with: "a + b", partitions: 3}
  both: {cogroup: [sorted, sums], partitions: 3}
jobs:
  - count: both
faults:
  - {isolate: 1, at: {stage_done: drawn->sorted}}
  - {delete_output: {stage: sorted, partitions: [0]}, at: {stage_done: sorted}}
expect:
  results: [1]
  recomputed: {drawn->sorted: [0, 0], drawn->sums: [0], sorted: [0, 0]}
