# CELEBORN-1720, https://github.com/apache/celeborn/pull/2921
# The defect answers the speculative attempt's failure by rerunning all of pairs.
include: _copy_fails_a_fetch.yaml
