name: format 1
seed: 7
cluster:
  executors: 3
  cores: 2
  hosts: 2
  memory: 16MiB
  placement: fixed
  pin: {pairs: {1: [2]}}
  order: seeded
  recovery: precise
  shuffle_service: false
  max_task_failures: 6
  max_stage_attempts: 6
  fetch_retries: 1
  speculation: true
  max_result_size: 1MiB
  max_scratch: 64MiB
datasets:
  lines:  {textFile: words.txt, partitions: 4}
  pairs:  {flatMap: lines, explode: "split(value, ' ')", key: item, value: "1"}
  counts: {reduceByKey: pairs, with: "a + b", partitions: 2, cache: true}
  names:  {parallelize: [{key: a, value: 1.5}, {key: b, value: null}], partitions: 1}
  joined: {leftOuterJoin: [counts, names], checkpoint: true}
  sorted: {sortByKey: joined, ascending: false, partitions: 2}
  both:   {union: [counts, counts]}
  fewer:  {coalesce: both, partitions: 1}
jobs:
  - collect: counts
  - {take: sorted, n: 2}
  - {count: fewer, concurrent: true}
  - {saveAsTextFile: counts, path: out}
  - count: lines
faults:
  - kill_task: {stage: pairs, partitions: [0], point: {record: 1}}
  - disk_full: {stage: pairs, partitions: [2]}
  - hold_task: {stage: pairs, partitions: [3], point: before_commit}
  - force_spill: {stage: pairs, partitions: [1], every: 1}
  - {truncate_output: {stage: pairs, partitions: [1], file: data}, at: {stage_done: pairs}}
  - corrupt_fetch: {stage: pairs, partitions: [0], reducers: [0]}
  - {evict_cache: {dataset: counts, partitions: [1]}, at: {job_done: 0}}
  - {pause_executor: {executor: 1, until: {job_done: 1}}, at: {stage_start: joined}}
  - duplicate: {message: commit_request, stage: job3, partitions: [0]}
  - {kill_executor: {executor: 0, until: {job_done: 3}}, at: {task_start: {stage: job3, partition: 0}}}
  - {cancel_job: 4, at: {stage_start: job4}}
expect:
  outcome: [succeeded, succeeded, succeeded, succeeded, aborted]
  results:
    - [[a, 4], [b, 2], [c, 2]]
    - [[c, [2, null]], [b, [2, null]]]
    - 6
    - null
    - null
