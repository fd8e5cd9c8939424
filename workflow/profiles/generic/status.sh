#!/bin/sh
# Print success, failed or running for a job. Without this, a job that the scheduler kills for
# its time or memory would be waited for forever.
job=${1%%;*}
state=$(squeue --noheader --states=all --jobs="$job" --format=%T 2>/dev/null)
[ -n "$state" ] || state=$(sacct --noheader --allocations --parsable2 --jobs="$job" --format=State)
case $state in
    COMPLETED) echo success ;;
    BOOT_FAIL | CANCELLED* | DEADLINE | FAILED | NODE_FAIL | OUT_OF_MEMORY | PREEMPTED | TIMEOUT) echo failed ;;
    *) echo running ;;
esac
