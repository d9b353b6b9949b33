"""DuckDB's side of workloads/, shapes/ and variants/: one process, no shuffle files.

Usage: duck.py FOLDER SCALE NAME...   Prints "name duckdb seconds result cpu-seconds" for each.
"""

import importlib
import sys
import time


def ids(count: float) -> str:
    """range() scans on one thread, so each source is two halves."""
    end = round(count)
    return f"(from range(0, {end // 2}) t(id) union all from range({end // 2}, {end}) t(id))"


def lines_of(path: str) -> str:
    options = "columns={'v': 'varchar'}, delim='\x01', quote='', header=false, auto_detect=false"
    quoted = path.replace("'", "''")
    return f"read_csv('{quoted}', {options})"


def workloads(folder: str, scale: float) -> dict[str, str]:
    lines = lines_of(f"{folder}/app.log")
    return {
        "words": "select count(*) from "
        "(select concat('w', (id // 100000 * 997 + id * 7919 % 5000) % 1000000) k, "
        f"sum(1) c from {ids(1e8 * scale)} group by 1) where c > 0",
        "logs": f"select count(*) from (select split_part(v, ',', 1) k, sum(1) * 2 from {lines} "
        "where contains(v, 'ERROR') group by 1 order by 1)",
        "group": "select sum(len(l)) from (select id * 7919 % 1000003 k, list(id) l "
        f"from {ids(2e7 * scale)} group by 1)",
        # The offset keeps the sort from being optimised away.
        "sort": "select count(k + id) + 1 from (select id * 2654435761 % 4294967311 k, id "
        f"from {ids(2e7 * scale)} order by 1 offset 1)",
        "join": f"select sum(a.id + b.id) from {ids(1e7 * scale)} a join {ids(1e7 * scale)} b "
        "on a.id * 7919 % 10000019 = b.id * 104729 % 10000019",
    }


def shapes(folder: str, scale: float) -> dict[str, str]:
    """SQL has no fold by any function, so each uses the aggregate that gives the same answer."""
    skewed = "if(id % 10 = 0, id * 7919 % 10007, 0)"
    url = (
        "concat('https://shop.example.org/catalogue/garden/furniture/benches/item.html?', "
        "id * 2654435761 % 4294967311, '&source=newsletter&campaign=spring')"
    )
    return {
        "custom-with": "select sum(s) from (select id * 7919 % 10007, sum(id) % 1000000007 s "
        f"from {ids(3e7 * scale)} group by 1)",
        "gzip": "select count(*) from (select w, sum(1) c from (select unnest(string_split(v, ' ')) w "
        f"from {lines_of(f'{folder}/gzip/*.gz')}) group by 1) where c > 0",
        "hot-key-latest": "select sum(m + length(e)) from (select id % 2, max(id) m, "
        f"arg_max(concat('event', id % 1000), id) e from {ids(2e7 * scale)} group by 1)",
        "hot-key-list": f"select sum(c + coalesce(len(l), 0)) from (select {skewed}, count(*) c, "
        f"list(id) filter (id % 4 = 0) l from {ids(8e6 * scale)} group by 1)",
        "list-accumulators": "select sum(len(l)) from (select id * 7919 % 10007, list(id) l "
        f"from {ids(3e6 * scale)} group by 1)",
        "long-strings": f"select count(k || id) + 1 from (select {url} k, id from {ids(2e6 * scale)} "
        "order by 1 offset 1)",
        "outer-join": "select sum(coalesce(a.id, 1) + coalesce(b.id, 2)) "
        f"from {ids(2e6 * scale)} a full join {ids(2e6 * scale)} b "
        "on concat('user', a.id * 7919 % 3000017) = concat('user', b.id * 104729 % 3000017)",
        "skewed-join": f"select sum(a.id + b.id) from {ids(5e6 * scale)} a "
        f"join (from {ids(5e6 * scale)} where id < 100000) b "
        "on if(a.id % 2 = 0, a.id * 7919 % 100000, 0) = b.id",
        "skewed-with": f"select sum(s) from (select {skewed}, sum(id) % 1000000007 s "
        f"from {ids(3e7 * scale)} group by 1)",
        "tuple-accumulators": "select sum(m) from (select id * 7919 % 100003, sum(id) // count(*) m "
        f"from {ids(2e7 * scale)} group by 1)",
        "tuple-keys": "select count(*) from (select id % 1000, (id * 7919 % 101)::varchar, sum(1) c "
        f"from {ids(1e7 * scale)} group by 1, 2) where c > 0",
    }


def variants(folder: str, scale: float) -> dict[str, str]:
    return {
        "distinct": "select count(*) from (select distinct id * 6151 % 2000003 * 1000003 "
        f"from {ids(16e6 * scale)})",
        "greatest-by-name": "select sum(m) from (select concat('customer-', id * 6151 % 50021), "
        f"max(id * 31 % 1000003) m from {ids(25e6 * scale)} group by 1)",
        "group-strings": "select sum(len(l)) from (select id * 6151 % 300007, "
        f"list(concat('page', id % 9973)) l from {ids(8e6 * scale)} group by 1)",
        "left-join": f"select sum(a.id + coalesce(b.id % 50, 0)) from {ids(8e6 * scale)} a "
        f"left join {ids(2e6 * scale)} b on a.id * 6151 % 2500009 = b.id",
        "log-latency": "select sum(s) from (select split_part(v, ',', 2)[:10], "
        f"sum(split_part(v, ' ', 4)::bigint) s from {lines_of(f'{folder}/app.log')} "
        "where split_part(v, ',', 3) = 'WARN' group by 1)",
        "sort-doubles": "select count(k + id) + 1 from (select (id * 48271 % 2147483647) / 1000 k, id "
        f"from {ids(1e7 * scale)} order by 1 desc offset 1)",
        "string-join": f"select sum(a.id + b.id) from {ids(6e6 * scale)} a join {ids(2e5 * scale)} b "
        "on concat('product-', a.id * 6151 % 250007) = concat('product-', b.id)",
        "two-levels": "select sum(m) from (select k // 1000, max(s) m from (select id * 6151 % 500009 k, "
        f"sum(id % 1000) s from {ids(3e7 * scale)} group by 1) group by 1)",
    }


def further_variants(folder: str, scale: float) -> dict[str, str]:
    lines = lines_of(f"{folder}/app.log")
    mixed = "id * 48271 % 2147483647"
    return {
        "words-error-tokens": "select sum(c * c) from (select w, count(*) c from "
        f"(select unnest(string_split(lower(v), ' ')) w from {lines} "
        "where contains(v, ',ERROR,')) group by 1)",
        "words-dense-revenue": "select sum(round(s * 100)::bigint % 100003) from "
        f"(select {mixed} % 40000, sum((id * 37 % 9973) / 100) s from {ids(3e7 * scale)} group by 1)",
        "words-sparse-min-max": "select sum(2 * hi - lo) from (select k, min(v) lo, max(v) hi from "
        f"(select ({mixed} % 1500007 - 750000) * 6148914691237 k, id * 7907 % 1000033 v "
        f"from {ids(12e6 * scale)}) group by 1)",
        "words-tuple-mean": "select sum(floor(s / c * 1000)::bigint) from "
        f"(select concat('r', {mixed} % 200), id // 7 % 168, sum((id * 613 % 4001) / 8) s, count(*) c "
        f"from {ids(15e6 * scale)} group by 1, 2)",
        "logs-regex-max": "select sum(m) from (select left(v, instr(v, ',') - 1), "
        f"max(regexp_extract(v, 'took ([0-9]+) ms', 1)::bigint) m from {lines} "
        "where split_part(v, ',', 3) in ('WARN', 'ERROR') group by 1)",
        "logs-like-mean": "select sum(s * 1000000 // c) from "
        "(select substring(split_part(v, ',', 2), 9, 2), lower(split_part(v, ',', 3)), "
        "sum(length(trim(replace(split_part(v, ',', 4), '/api/v1', '')))) s, count(*) c "
        f"from {lines} where v like 'svc1%,2026-03-1_T%' and v not like '%took 0 ms%' group by 1, 2)",
        "logs-distinct-requests": "select count(*) from "
        f"(select distinct upper(substring(v, instr(v, 'request ') + 8, 16)) from {lines} "
        "where ends_with(v, '/items') and split_part(v, ' ', 4)::bigint >= 600)",
        "group-median-doubles": "select sum(floor(list_sort(l)[len(l) // 2 + 1])::bigint) from "
        f"(select {mixed} % 5003, list((id * 69621 % 1000003) / 16) l "
        f"from {ids(1e7 * scale)} group by 1)",
        "group-long-keys": "select sum(list_max(l) - list_min(l) + len(l)) from "
        f"(select concat('s3://analytics-warehouse/events/tenant=', {mixed} % 30011, "
        f"'/part-00000.snappy.parquet'), list(id * 31 % 86400) l from {ids(5e6 * scale)} group by 1)",
        "group-tiny-sessions": "select sum(m.t + length(m.a) + n) from (select list_min(l) m, len(l) n "
        "from (select (id * 2 // 5 * 48271 % 2147483647) * 4294967291, "
        "list({'t': id * 613 % 86400, 'a': concat('a', id % 23)}) l "
        f"from {ids(6e6 * scale)} group by 1))",
        # An offset keeps a sort from being optimised away; `offset 0` loses no row from the sum.
        "sort-short-strings-desc": "select sum(floor(v)::bigint + length(k)) from "
        "(select concat('u', id * 69621 % 2147483647 % 100000000) k, id / 4 v "
        f"from {ids(6e6 * scale)} order by 1 desc offset 0)",
        "sort-tuple-keys": "select sum(id + k1 + floor(k2)::bigint) from "
        f"(select id * 7907 % 365 k1, ({mixed} - 1073741823) / 1024 k2, id "
        f"from {ids(8e6 * scale)} order by 1, 2 offset 0)",
        "sort-ties-payload": f"select sum(k + length(v)) from (select {mixed} % 10000 k, "
        "concat('order ', id, ' shipped from warehouse ', id % 97) v "
        f"from {ids(6e6 * scale)} order by 1 desc offset 0)",
        "join-many-to-many": f"select sum(abs(a.id - b.id)) from {ids(3e6 * scale)} a "
        f"join {ids(2e6 * scale)} b "
        "on a.id * 48271 % 2147483647 % 500009 = b.id * 69621 % 2147483647 % 500009",
        "join-left-small-rollup": "select sum(round(s)::bigint * length(c)) from "
        "(select coalesce(b.name, 'unknown') c, sum(a.v) s from "
        f"(select {mixed} % 22000 k, (id * 37 % 9973) / 4 v from {ids(2e7 * scale)}) a left join "
        f"(select id k, concat('category-', id * 13 % 311) as name from {ids(2e4 * scale)}) b "
        "on a.k = b.k group by 1)",
        "join-full-tuple-keys": "select sum(case when a.v is null then 1 when b.v is null then 2 "
        "else floor(abs(a.v - b.v))::bigint end) from "
        "(select (id // 4 * 48271 % 2147483647) * 4294967291 k1, id % 4 k2, id % 1009 v "
        f"from {ids(3e6 * scale)}) a full join "
        "(select (id * 3 // 2 // 4 * 48271 % 2147483647) * 4294967291 k1, id * 3 // 2 % 4 k2, "
        f"(id % 997) / 2 v from {ids(25e5 * scale)}) b on a.k1 = b.k1 and a.k2 = b.k2",
    }


def main() -> None:
    database = importlib.import_module("duckdb").connect()  # only this benchmark needs it installed
    database.sql("set threads = 2; set enable_progress_bar = false")
    folder, scale = sys.argv[1], float(sys.argv[2])
    queries = workloads(folder, scale) | shapes(folder, scale) | variants(folder, scale)
    queries |= further_variants(folder, scale)
    for name, query in queries.items():
        if name in sys.argv[3:]:
            times = []
            for _ in range(3):
                start, cpu_start = time.perf_counter(), time.process_time()
                result = database.sql(query).fetchone()[0]
                times.append((time.perf_counter() - start, time.process_time() - cpu_start))
            print(name, "duckdb", min(times)[0], result, min(times)[1])


if __name__ == "__main__":
    main()
