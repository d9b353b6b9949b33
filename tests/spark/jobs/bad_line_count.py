"""Counts bad lines with an accumulator in a map stage, and prints the count."""

from common import *

spark = session("bad_line_count")
bad = spark.sparkContext.accumulator(0)


def parse(number):
    bad.add(number % 10 == 0)
    return number % 7, number


print("keys:", spark.sparkContext.range(0, 4000, 1, 4).map(parse).reduceByKey(max, 3).count())
print("bad lines:", bad.value)
