# Each operator and action, as RDDs, must give restage's stages and results.
datasets:
  numbers: {range: 60, partitions: 4}
  lines:   {textFile: ../../scenarios/logs, partitions: 3}
  listed:  {parallelize: [{key: 1, value: 0.5}, {key: 2, value: 2}, {key: 9, value: null}], partitions: 2}
  pairs:   {map: numbers, key: "value % 7", cache: true}
  words:   {flatMap: lines, explode: "split(value, ',')", key: item, value: "1"}
  sizes:   {mapPartitions: lines, explode: "array(size(rows))"}
  counts:  {reduceByKey: words, with: "a + b", partitions: 2}
  folded:  {foldByKey: pairs, zero: "0", with: "greatest(a, b)", partitions: 3, checkpoint: true}
  means:   {aggregateByKey: pairs, zero: "(0, 0)", seq: "(acc._1 + value, acc._2 + 1)",
            with: "(a._1 + b._1, a._2 + b._2)", partitions: 3}
  lists:   {combineByKey: pairs, create: "array(value)", seq: "sort_array(concat(acc, array(value)))",
            with: "sort_array(concat(a, b))"}
  groups:  {groupByKey: pairs, partitions: 2}
  narrow:  {join: [folded, means]}
  left:    {leftOuterJoin: [folded, listed]}
  right:   {rightOuterJoin: [folded, listed]}
  full:    {fullOuterJoin: [listed, listed]}
  both:    {cogroup: [folded, listed], partitions: 2}
  stacked: {union: [pairs, listed]}
  aligned: {union: [folded, folded]}
  fewer:   {coalesce: stacked, partitions: 4}
  shares:  {mapPartitions: fewer, explode: "array(size(rows))"}
  dealt:   {repartition: numbers, partitions: 3}
  hands:   {mapPartitions: dealt, explode: "array(size(rows))"}
  tupled:  {map: numbers, key: "(value % 3, 'k', value % 2)", value: "value % 2"}
  placed:  {partitionBy: tupled, partitions: 3}
  buckets: {mapPartitions: placed, explode: "array(size(rows))"}
  unique:  {distinct: tupled}
  small:   {filter: pairs, where: "key < 2"}
  summed:  {reduceByKey: small, with: "a + b"}
  sorted:  {sortByKey: summed, ascending: false, partitions: 4}
jobs:
  - collect: sizes
  - collect: counts
  - collect: narrow
  - collect: lists
  - {collect: groups, concurrent: true}
  - collect: left
  - collect: right
  - collect: full
  - collect: both
  - count: aligned
  - collect: shares
  - collect: hands
  - collect: buckets
  - collect: unique
  - {take: sorted, n: 2}
  - {reduce: pairs, with: "a + b"}
  - {saveAsTextFile: means, path: means}
