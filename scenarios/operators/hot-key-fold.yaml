# All records have one key, and none of these functions is a plain sum or maximum. As 4999 is prime, the products
# below take every remainder once; 4998 is 3 x 1666.
name: any function folds a hot key from left to right
datasets:
  ids:    {range: 4999, partitions: 2}
  scored: {map: ids, value: "(value * 3 % 4999, cast(value as string))"}
  texts:  {map: ids, value: "cast(value as string)"}
  signs:  {map: ids, value: "(if(value = 1000, -1.0, 1.0) * least(value, 1), '')"}
  zero:   {reduceByKey: signs, with: "(a._1 * b._1, a._2)", partitions: 1}
  shown:  {mapValues: zero, value: "cast(value._1 as string)"}
jobs:
  - {reduce: scored, with: "if(a._1 < b._1, b, a)"}
  - {reduce: texts, with: "if(length(a) < length(b), b, a)"}  # the first of the longest
  - {reduce: texts, with: "if(length(a) <= length(b), b, a)"} # the last
  - collect: shown
expect:
  results: [[4998, "1666"], "1000", "4998", [[null, "-0.0"]]]
