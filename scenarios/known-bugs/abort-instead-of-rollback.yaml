# SPARK-25341, https://github.com/apache/spark/pull/24892
# The finished unsalted[0] has to be rolled back with salted[0]. The defect aborts instead.
include: no-rollback.yaml
