"""Writes answers.tsv: what Spark SQL makes of each of expressions.txt on each row of rows.tsv. With the
argument `constants`, it writes constants.tsv from constants.txt instead.

Run it with PySpark installed. An answer is the value cast to a string, as JSON, or ERROR.
"""

import json
import sys
from pathlib import Path

from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

FOLDER = Path(__file__).parent
TYPES = ["bigint", "bigint", "int", "double", "string", "string", "boolean", "array<bigint>"]


def ask(spark: SparkSession, expression: str, views: list[str]) -> list[str]:
    """One query for all the rows, and one for each only if that fails."""
    try:
        found = spark.sql(f"select cast(({expression}\n) as string) from {views[0]}").collect()
    except (PySparkException, Py4JJavaError):
        if len(views) == 1:
            return ["ERROR"]
        return [ask(spark, expression, [view])[0] for view in views[1:]]
    return [json.dumps(row[0], ensure_ascii=False) for row in found]


def write_answers(spark: SparkSession, questions: str, answers: str, views: list[str]) -> None:
    with (FOLDER / answers).open("w") as out:
        for expression in (FOLDER / questions).read_text().splitlines():
            print(expression, *ask(spark, expression, views), sep="\t", file=out)


def main() -> None:
    spark = SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false").getOrCreate()
    spark.sparkContext.setLogLevel("OFF")
    if sys.argv[1:] == ["constants"]:
        write_answers(spark, "constants.txt", "constants.tsv", ["values (1)"])
        return
    names, *lines = (FOLDER / "rows.tsv").read_text().splitlines()
    rows = [
        ", ".join(f"cast({cell} as {kind})" for cell, kind in zip(line.split("\t"), TYPES, strict=True))
        for line in lines
    ]
    groups = [rows, *([row] for row in rows)]
    views = [f"rows{number}" for number in range(len(groups))]
    for view, group in zip(views, groups, strict=True):
        values = ", ".join(f"({row})" for row in group)
        spark.sql(f"select * from values {values} t({', '.join(names.split())})").createTempView(view)
    write_answers(spark, "expressions.txt", "answers.tsv", views)


if __name__ == "__main__":
    main()
