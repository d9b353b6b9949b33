# Both sides of the diamond read pairs. Repairing left[1] needs pairs[0] back; right is whole, and stays.
datasets:
  numbers: {range: 32, partitions: 2}
  pairs:   {map: numbers, key: "value % 8", value: "1"}
  counts:  {reduceByKey: pairs, with: "a + b", partitions: 2}
  left:    {map: counts, key: "key div 2"}
  right:   {map: counts, key: "3 - key div 2"}
  joined:  {join: [left, right], partitions: 2}
jobs:
  - count: joined
faults:
  - {delete_output: {stage: pairs, partitions: [0]}, at: {stage_start: job0}}
  - {delete_output: {stage: left, partitions: [1]}, at: {stage_start: job0}}
expect:
  recomputed: {pairs: [0], left: [1]}
  results: [16]
