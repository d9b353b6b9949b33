# Nine records in ten have the key 'hot'. Their 45,000 values take 360 kB, and a group cannot be spilled in
# pieces, so every attempt at that reducer fails. reduceByKey keeps one number for the key.
name: a hot key sinks groupByKey and not reduceByKey
cluster: {memory: 256KiB}
datasets:
  ids:     {range: 50000, partitions: 4}
  pairs:   {map: ids, key: "if(value % 10 = 0, 'cold', 'hot')", value: "1"}
  grouped: {groupByKey: pairs, partitions: 1}
  sizes:   {mapValues: grouped, value: "size(value)"}
  counts:  {reduceByKey: pairs, with: "a + b", partitions: 1}
jobs:
  - collect: sizes
  - collect: counts
expect:
  outcome: [aborted, succeeded]
  error: the group of key hot in grouped does not fit
  retried: {job0: [0, 0, 0, 0]}
  results: [null, [[cold, 5000], [hot, 45000]]]
