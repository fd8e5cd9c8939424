# Larger problems and ten times the replicates: for a cluster.
size: full
replicate_factor: 10
