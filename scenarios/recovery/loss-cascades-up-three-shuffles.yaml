# job0 needs third[0], which needs all of second, whose partition 1 needs all of first.
datasets:
  numbers:    {range: 64, partitions: 2}
  first:      {map: numbers, key: "value % 16", value: "1"}
  sixteenths: {reduceByKey: first, with: "a + b", partitions: 2}
  second:     {map: sixteenths, key: "key div 2"}
  eighths:    {reduceByKey: second, with: "a + b", partitions: 2}
  third:      {map: eighths, key: "key div 2"}
  counts:     {reduceByKey: third, with: "a + b", partitions: 2}
jobs:
  - collect: counts
faults:
  - {delete_output: {stage: first, partitions: [0]}, at: {stage_done: third}}
  - {delete_output: {stage: second, partitions: [1]}, at: {stage_done: third}}
  - {delete_output: {stage: third, partitions: [0]}, at: {stage_done: third}}
expect:
  recomputed: {first: [0], second: [1], third: [0]}
  results: [[[0, 16], [1, 16], [2, 16], [3, 16]]]
