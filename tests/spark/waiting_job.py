"""Sets the master given as its argument, starts Python workers, says so, and waits to be stopped."""

import signal
import sys

from pyspark import SparkContext

context = SparkContext(master=sys.argv[1])
print("ready", context.parallelize(range(4), 2).map(abs).sum(), flush=True)
signal.pause()
