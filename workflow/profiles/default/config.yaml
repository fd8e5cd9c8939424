# Snakemake applies this profile by itself.
rerun-triggers: [mtime, input, params, code]
nolock: true # the workflow holds a lock of its own, which a crash cannot leave behind
scheduler: greedy
show-failed-logs: true
