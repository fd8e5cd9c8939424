# Needs the extra "generic". The three commands are Slurm's: replace them with your scheduler's.
executor: cluster-generic
cluster-generic-submit-cmd: >-
  mkdir -p logs/cluster && sbatch --parsable --job-name=fsd-{name} --cpus-per-task={threads}
  --mem={resources.mem_mb} --time={resources.runtime} --output=logs/cluster/%j.log
cluster-generic-status-cmd: status.sh
cluster-generic-cancel-cmd: scancel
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
