# SPARK-30388, https://github.com/apache/spark/pull/27050
# The defect goes on to repair pairs[0] for a job that has finished.
include: _copy_fails_a_fetch.yaml
