"""Caches a file, and replaces the file only after its last use."""

from common import *

spark = session("archived_prices")
os.makedirs(out(""), exist_ok=True)
with open(out("prices.txt"), "w") as prices:
    prices.writelines(f"{item},100\n" for item in range(1000))
old = spark.read.csv(out("prices.txt"), schema="item int, price int").cache()
print("items:", old.count())
old.write.parquet(out("old_prices"))
with open(out("prices.txt"), "w") as prices:
    prices.writelines(f"{item},110\n" for item in range(1000))
