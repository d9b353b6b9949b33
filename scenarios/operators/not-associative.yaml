# Subtraction gives an answer that depends on where the combining is cut. Whole, it is 0 - 1 - ... - 7 = -28.
# In pieces of four it is (0 - 1 - 2 - 3) - (4 - 5 - 6 - 7) = 8. In production that cut moves with the memory.
name: a function that is not associative is caught under force_spill
datasets:
  ids:         {range: 8, partitions: 1}
  pairs:       {map: ids, key: "0"}
  differences: {reduceByKey: pairs, with: "a - b", partitions: 1}
jobs:
  - collect: differences
faults:
  - force_spill: {stage: pairs, every: 4}
expect:
  violations: [same-result]
  results: [[[0, 8]]]
