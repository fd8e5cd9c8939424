# Needs the extra "slurm". Name your account and partition with
#   --default-resources slurm_account=NAME slurm_partition=NAME
executor: slurm
jobs: 100
retries: 2 # each with twice the memory and three times the run time
latency-wait: 60
keep-going: true
# The four stages of one block of replicates go in one submission.
groups:
  - problem=block
  - fit=block
  - decomposition=block
  - bounds=block
