# The same loss, but the scheduler takes salted for determinate and keeps unsalted[0]. A record whose salt
# moved from even to odd is counted twice, and one that moved the other way not at all.
include: salted-counts-survive-a-loss.yaml
datasets:
  numbers:  {range: 240, partitions: 2}
  salted:   {map: numbers, key: "value % 3 * 8 + floor(rand() * 8)", value: "1", declared: determinate}
  partial:  {reduceByKey: salted, with: "a + b", partitions: 2}
  unsalted: {map: partial, key: "key div 8"}
  counts:   {reduceByKey: unsalted, with: "a + b", partitions: 2}
expect:
  recomputed: {salted: [1]}
  violations: [one-version, same-result]
