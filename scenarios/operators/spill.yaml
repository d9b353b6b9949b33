# Key k has the 20 values k, k + 500, ... k + 9500, in that order. Each job counts the records that are as they
# must be, so the answers are the same whether the operators spill on every batch or never.
name: every by-key operator gives the same answer at any budget
matrix: {memory: [1KiB, 64KiB, 256MiB]}
cluster: {memory: "${memory}"}
datasets:
  ids:      {range: 10000, partitions: 2}
  pairs:    {map: ids, key: "value % 500"}
  sums:     {reduceByKey: pairs, with: "a + b", partitions: 2}
  summed:   {filter: sums, where: "value = key * 20 + 95000"}
  latest:   {reduceByKey: pairs, with: "if(b > a, b, null)", partitions: 3}
  in_order: {filter: latest, where: "value = key + 9500"}
  lists:    {combineByKey: pairs, create: "array(value)", seq: "concat(acc, array(value))", with: "concat(a, b)", partitions: 2}
  groups:   {groupByKey: pairs, partitions: 2}
  both:     {join: [lists, groups]}
  alike:    {filter: both, where: "size(value._1) = 20 and value._1 = value._2 and value._2 = sort_array(value._2)"}
  names:    {map: pairs, key: "concat('the key numbered ', cast(key as string))", value: "value % 1000"}
  unique:   {distinct: names, partitions: 2}
  shifted:  {map: sums, key: "key + 250"}
  outer:    {fullOuterJoin: [pairs, shifted], partitions: 3}
  sorted:   {sortByKey: pairs, ascending: false, partitions: 2}
jobs:
  - count: summed
  - count: in_order
  - count: alike
  - count: unique # each key has two values modulo 1000
  - count: outer  # all of `pairs`, and the keys from 500 to 749
  - {take: sorted, n: 3}
expect:
  results: [500, 500, 500, 1000, 10250, [[499, 499], [499, 999], [499, 1499]]]
  stages:
    pairs->sums: {shuffle_records: 1000}
    names: {shuffle_records: 2000}
