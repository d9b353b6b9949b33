# SPARK-23948, https://github.com/apache/spark/pull/21019
# The stage has nothing left to run after its failure, and the defect never tells the job that it is done.
include: _copy_fails_a_fetch.yaml
