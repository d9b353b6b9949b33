# Three stages split the rows by one cached draw, which executor 0 holds. `middle` runs on executor 1, cannot reach it and
# draws afresh, so `low` and `high` are redone. They must go to the new draw: on executor 0 they would miss it and draw again,
# for ever, since no limit counts a cache miss.
cluster: {executors: 2, placement: any, shuffle_service: true}
datasets:
  numbers: {range: 100, partitions: 1}
  drawn: {map: numbers, key: value, value: "rand()", cache: true}
  low: {filter: drawn, where: "value < 0.3"}
  middle: {filter: drawn, where: "value >= 0.3 and value < 0.6"}
  high: {filter: drawn, where: "value >= 0.6"}
  lows: {partitionBy: low, partitions: 1}
  middles: {partitionBy: middle, partitions: 1}
  highs: {partitionBy: high, partitions: 1}
  all: {union: [lows, middles, highs]}
jobs:
  - count: drawn
  - count: all
faults:
  - {isolate: 1, at: {stage_done: job0}}
expect:
  results: [100, 100]
  recomputed: {low: [0], high: [0]}
