"""DuckDB's side of workloads/: one process, no shuffle files.

Usage: duck.py FOLDER SCALE NAME...   Prints "name duckdb seconds result" for each.
"""

import importlib
import sys
import time


def ids(count: float) -> str:
    """range() scans on one thread, so each source is two halves."""
    end = round(count)
    return f"(from range(0, {end // 2}) t(id) union all from range({end // 2}, {end}) t(id))"


def queries(folder: str, scale: float) -> dict[str, str]:
    log = f"{folder}/app.log".replace("'", "''")
    options = "columns={'v': 'varchar'}, delim='\x01', quote='', header=false, auto_detect=false"
    lines = f"read_csv('{log}', {options})"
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


def main() -> None:
    database = importlib.import_module("duckdb").connect()  # only this benchmark needs it installed
    database.sql("set threads = 2; set enable_progress_bar = false")
    for name, query in queries(sys.argv[1], float(sys.argv[2])).items():
        if name in sys.argv[3:]:
            times = []
            for _ in range(3):
                start = time.perf_counter()
                result = database.sql(query).fetchone()[0]
                times.append(time.perf_counter() - start)
            print(name, "duckdb", min(times), result)


if __name__ == "__main__":
    main()
