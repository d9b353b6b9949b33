"""Finds maxima in two rounds under a random salt, so neither counts nor totals give it away."""

from common import *

spark = session("salted_peaks")
pairs = spark.sparkContext.range(0, 20000, 1, 2).map(lambda i: ((i % 40, random.randrange(3)), i * 7919 % 100003))
peaks = pairs.reduceByKey(max, 6).map(lambda p: (p[0][0], p[1])).reduceByKey(max, 2)
peaks.saveAsTextFile(out("peaks"))
