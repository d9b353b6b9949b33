name: 5 million ints in 30,011 groups, keyed by paths of about 70 bytes
datasets:
  ids:    {range: 5000000, partitions: 14}
  reads:  {map: ids, key: "concat('s3://analytics-warehouse/events/tenant=', value * 48271 % 2147483647 % 30011, '/part-00000.snappy.parquet')", value: "value * 31 % 86400"}
  groups: {groupByKey: reads, partitions: 13}
  spans:  {mapValues: groups, value: "array_max(value) - array_min(value) + size(value)"}
jobs:
  - {reduce: spans, with: "a + b"}
