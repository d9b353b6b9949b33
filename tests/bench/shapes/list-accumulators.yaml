name: 3 million records gathered into 10,000 lists by combineByKey
datasets:
  ids:   {range: 3000000, partitions: 8}
  pairs: {map: ids, key: "value * 7919 % 10007"}
  lists: {combineByKey: pairs, create: "array(value)", seq: "concat(acc, array(value))", with: "concat(a, b)", partitions: 8}
  sizes: {mapValues: lists, value: "size(value)"}
jobs:
  - {reduce: sizes, with: "a + b"}
