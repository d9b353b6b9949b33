datasets:
  numbers: {range: 64, partitions: 2}
  pairs:   {map: numbers, key: "value % 16", value: "1"}
  top:     {reduceByKey: pairs, with: "a + b", partitions: 2}
  left:    {map: top, key: "key div 2"}
  right:   {map: top, key: "key div 4"}
  joined:  {join: [left, right], partitions: 2}
jobs:
  - count: joined
