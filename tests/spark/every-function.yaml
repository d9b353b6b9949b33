# Spark SQL's own functions must give what restage's give.
cluster: {executors: 1}
datasets:
  input:
    parallelize:
      - {key: 7, value: " Straße,b,,東京 "}
      - {key: -12, value: "ERROR 42,x"}
      - {key: 4294967311, value: ""}
      - {key: null, value: null}
    partitions: 2
  integers:
    mapValues: input
    value: >-
      (key + 1, key - 1, key * 3, key / 2, key div 5, key % 5, pmod(key, 5), -key, abs(key), floor(key), ceil(key),
       round(key, -1), least(key, 0), greatest(key, 0, 3), nullif(key, 7), coalesce(key, 0), cast(key as string))
  doubles:
    mapValues: input
    value: >-
      (key + 0.5, key % 2.5, pmod(key, 2.5), pow(key, 2), sqrt(abs(key)), exp(key % 3), ln(abs(key)), floor(key / 2),
       ceil(key / 2), round(key / 3, 2), round(key / 2), cast(key / 2 as bigint), cast(key / 4 as string))
  logic:
    mapValues: input
    value: >-
      (key = 7, key != 7, key < 0, key <= 7, key > 7, key >= 7, key <=> null, key in (7, 8), key is null,
       key is not null, not key > 0, key > 0 and value = '', key > 0 or value = '', if(key > 0, 'up', null),
       case when key < 0 then -1 when key > 0 then 1 else 0.5 end, cast(key > 0 as string))
  strings:
    mapValues: input
    value: >-
      (length(value), substring(value, 2), substring(value, -3, 2), left(value, 3), right(value, 3), trim(value),
       ltrim(value), rtrim(value), lower(value), upper(value), concat(value, '!', cast(key as string)),
       repeat(value, 2), lpad(value, 12, '*'), rpad(value, 3))
  searches:
    mapValues: input
    value: >-
      (contains(value, 'b'), startswith(value, 'E'), endswith(value, 'x'), instr(value, ','), value like '%,_',
       split_part(value, ',', 2), replace(value, ',', ';'), split(value, ','), split(value, ',', 2),
       value rlike '[0-9]+', regexp_extract(value, '([0-9]+)', 1))
  parts: {mapValues: input, value: "split(value, ',')"}
  arrays:
    mapValues: parts
    value: >-
      (array(key, 1), size(value), concat(value, array('z')), sort_array(value), sort_array(value, false),
       slice(value, 1, 2), element_at(value, -1), try_element_at(value, 3), value[0], array_min(value),
       array_max(value), array_contains(value, 'b'), array_join(value, '+'), sequence(1, size(value)),
       (key, value)._2, cast((key, value) as string))
  draws: {map: input, key: "rand()", value: "(rand(), rand(3) < 0.5)"}
jobs:
  - collect: integers
  - collect: doubles
  - collect: logic
  - collect: strings
  - collect: searches
  - collect: arrays
  - collect: draws
