"""Caches a file, replaces the file, and goes on using the cache."""

from common import *

spark = session("replaced_prices")
os.makedirs(out(""), exist_ok=True)
with open(out("prices.txt"), "w") as prices:
    prices.writelines(f"{item},100\n" for item in range(1000))
old = spark.read.csv(out("prices.txt"), schema="item int, price int").cache()
print("items:", old.count())
with open(out("prices.txt"), "w") as prices:
    prices.writelines(f"{item},110\n" for item in range(1000))
old.write.parquet(out("old_prices"))
