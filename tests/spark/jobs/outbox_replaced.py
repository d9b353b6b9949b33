"""Writes each partition to a file of its own, in the middle of a pipeline."""

from common import *

spark = session("outbox_replaced")
os.makedirs(out("outbox"), exist_ok=True)
outbox = os.path.abspath(out("outbox"))


def notify(index, numbers):
    with open(f"{outbox}/{index}.txt", "w") as file:
        for number in numbers:
            file.write(f"order {number}\n")
            yield number % 5, 1


print(sorted(spark.sparkContext.range(0, 400, 1, 2).mapPartitionsWithIndex(notify).reduceByKey(max, 2).collect()))
