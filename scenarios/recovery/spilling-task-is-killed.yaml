# The first attempt at first[0] dies after spilling, and its retry must not merge those files. second does
# not combine, so it writes one record for each of its eight input keys.
include: jobs/_two_shuffles.yaml
faults:
  - force_spill: {stage: first, every: 4}
  - kill_task: {stage: first, partitions: [0], point: before_commit}
  - skip_combine: {stage: second}
expect:
  retried: {first: [0]}
  results: [[[0, 8], [1, 8], [2, 8], [3, 8]]]
  stages: {first: {spills: {min: 2}}, second: {shuffle_records: 8}}
