# Every experiment, small: for tests. The checks' bands are not set for this size.
size: quick
replicates: 2
