name: sorting 2 million URLs that share their first 70 bytes
datasets:
  ids:    {range: 2000000, partitions: 8}
  urls:
    map: ids
    key: "concat('https://shop.example.org/catalogue/garden/furniture/benches/item.html?', cast(value * 2654435761 % 4294967311 as string), '&source=newsletter&campaign=spring')"
  sorted: {sortByKey: urls, partitions: 8}
jobs:
  - count: sorted
