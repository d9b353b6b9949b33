# scattered (indeterminate) -> job0, with two partitions each.
# Records go to reducers at random. The total is 2000 if both reducers read the same copies.
datasets:
  numbers:   {range: 2000, partitions: 2}
  scattered: {map: numbers, key: "floor(rand() * 8)", value: "1"}
  partial:   {reduceByKey: scattered, with: "a + b", partitions: 2}
jobs:
  - {reduce: partial, with: "a + b"}
