name: the median of 10 million doubles in 5,003 large groups
datasets:
  ids:     {range: 10000000, partitions: 10}
  samples: {map: ids, key: "value * 48271 % 2147483647 % 5003", value: "(value * 69621 % 1000003) / 16"}
  groups:  {groupByKey: samples, partitions: 5}
  medians: {mapValues: groups, value: "floor(element_at(sort_array(value), size(value) div 2 + 1))"}
jobs:
  - {reduce: medians, with: "a + b"}
