name: a count and a list of some values for each key, with nine in ten of 8 million records on one key
datasets:
  ids:   {range: 8000000, partitions: 8}
  pairs: {map: ids, key: "if(value % 10 = 0, value * 7919 % 10007, 0)"}
  lists:
    aggregateByKey: pairs
    zero: "(0, array())"
    seq: "(acc._1 + 1, if(value % 4 = 0, concat(acc._2, array(value)), acc._2))"
    with: "(a._1 + b._1, concat(a._2, b._2))"
    partitions: 8
  sizes: {mapValues: lists, value: "value._1 + size(value._2)"}
jobs:
  - {reduce: sizes, with: "a + b"}
