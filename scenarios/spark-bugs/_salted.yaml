# salted (indeterminate) -> job0. The salt decides which reducer counts a record, so the counts add up to 2,400
# only if both reducers read the same copies.
datasets:
  numbers: {range: 2400, partitions: 2}
  salted:  {map: numbers, key: "floor(rand() * 8)", value: "1"}
  counts:  {reduceByKey: salted, with: "a + b", partitions: 2}
jobs:
  - collect: counts
