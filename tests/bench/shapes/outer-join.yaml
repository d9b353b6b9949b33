name: a full outer join of 2 million string keys with 2 million
datasets:
  ids:    {range: 2000000, partitions: 8}
  left:   {map: ids, key: "concat('user', cast(value * 7919 % 3000017 as string))"}
  right:  {map: ids, key: "concat('user', cast(value * 104729 % 3000017 as string))"}
  joined: {fullOuterJoin: [left, right], partitions: 8}
  sums:   {mapValues: joined, value: "coalesce(value._1, 1) + coalesce(value._2, 2)"}
jobs:
  - {reduce: sums, with: "a + b"}
