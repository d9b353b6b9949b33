name: distinct upper-cased request ids among the slow lines of app.log
datasets:
  lines:    {textFile: app.log, partitions: 10}
  slow:     {filter: lines, where: "endswith(value, '/items') and cast(split_part(value, ' ', 4) as bigint) >= 600"}
  requests: {map: slow, value: "upper(substring(value, instr(value, 'request ') + 8, 16))"}
  unique:   {distinct: requests, partitions: 12}
jobs:
  - count: unique
