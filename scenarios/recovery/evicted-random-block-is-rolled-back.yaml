# Each row goes to `low` or to `high` by a random draw, which is cached. The block is evicted once `low` has used it, so `high`
# draws afresh. Unless `low` is redone from the new draws, some rows are counted twice and others not at all.
cluster: {executors: 1, cores: 1}
datasets:
  numbers: {range: 100, partitions: 1}
  rows: {map: numbers, key: value}
  drawn: {mapValues: rows, value: "rand()", cache: true}
  low: {filter: drawn, where: "value < 0.5"}
  high: {filter: drawn, where: "value >= 0.5"}
  both: {cogroup: [low, high], partitions: 1}
jobs:
  - count: both
faults:
  - evict_cache: {dataset: drawn}
    at: {stage_done: low}
expect:
  results: [100]
  recomputed: {low: [0]}
