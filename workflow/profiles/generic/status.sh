#!/bin/sh
# Print success, failed or running for a job. Without this, a job that the scheduler kills for
# its time or memory would be waited for forever.
job=${1%%;*}
if ! state=$(squeue --noheader --states=all --jobs="$job" --format=%T 2>&1); then
    case $state in
        *"Invalid job id"*) state= ;;
        *) state=UNREACHABLE ;;
    esac
fi
case $state in
    PREEMPTED) state=REQUEUED ;; # it may yet be, until the queue forgets it
    "") state=$(sacct --noheader --allocations --parsable2 --jobs="$job" --format=State 2>/dev/null | tail -n 1) ;;
esac
case $state in
    # A job that nothing remembers has ended. Snakemake then finds its files, or runs it again.
    COMPLETED | "") echo success ;;
    BOOT_FAIL | CANCELLED* | DEADLINE | FAILED | LAUNCH_FAILED | NODE_FAIL | OUT_OF_MEMORY) echo failed ;;
    PREEMPTED | RECONFIG_FAIL | REVOKED | SPECIAL_EXIT | TIMEOUT) echo failed ;;
    *) echo running ;;
esac
