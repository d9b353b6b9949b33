# m -> n -> o -> job0, all three indeterminate. However the records are scattered, they add up to 2000.
datasets:
  numbers: {range: 2000, partitions: 2}
  m:       {map: numbers, key: "floor(rand() * 64)", value: "1"}
  m_sums:  {reduceByKey: m, with: "a + b", partitions: 2}
  n:       {map: m_sums, key: "floor(rand() * 64)"}
  n_sums:  {reduceByKey: n, with: "a + b", partitions: 2}
  o:       {map: n_sums, key: "floor(rand() * 64)"}
  o_sums:  {reduceByKey: o, with: "a + b", partitions: 2}
  both:    {union: [o_sums, m_sums]}
jobs:
  - {reduce: o_sums, with: "a + b"}
