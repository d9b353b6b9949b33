# Each shuffle is a job of its own, as under adaptive execution. An output is lost between two of them. The
# second job needs it, and makes it again; the third finds its stage complete, and runs nothing.
datasets:
  numbers: {range: 240, partitions: 2}
  pairs:   {map: numbers, key: "value % 6", value: "1"}
  partial: {reduceByKey: pairs, with: "a + b", partitions: 2}
  folded:  {map: partial, key: "key % 3"}
  counts:  {reduceByKey: folded, with: "a + b", partitions: 2}
jobs:
  - materialize: partial
  - materialize: counts
  - materialize: folded
  - collect: counts
faults:
  - {delete_output: {stage: pairs, partitions: [1]}, at: {job_done: 0}}
expect:
  recomputed: {pairs: [1]}
  results: [null, null, null, [[0, 80], [1, 80], [2, 80]]]
