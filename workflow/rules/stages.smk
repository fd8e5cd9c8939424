# Early stages go first, so that a run ends on short jobs and no core waits for a long one.


rule problem:
    """Describe the population, and record the seed and checksum of each draw."""
    input:
        plan.upstream("problem"),
    output:
        "data/{experiment}/problem/{key}/{block}.nc",
    log:
        "logs/{experiment}/problem-{key}-{block}.log",
    priority: 3
    conda:
        "../envs/fsdlib.yaml"
    resources:
        mem_mb=plan.memory("problem"),
        runtime=plan.minutes("problem"),
    shell:
        '"$FSD_PYTHON" -PS "$FSD_JOB"'
        " {wildcards.experiment:q} {wildcards.key} {wildcards.block} 2> {log:q}"


rule fit:
    """Fit the estimators on each draw."""
    input:
        plan.upstream("fit"),
    output:
        "data/{experiment}/fit/{key}/{block}.nc",
    log:
        "logs/{experiment}/fit-{key}-{block}.log",
    priority: 2
    conda:
        "../envs/fsdlib.yaml"
    resources:
        mem_mb=plan.memory("fit"),
        runtime=plan.minutes("fit"),
    shell:
        '"$FSD_PYTHON" -PS "$FSD_JOB"'
        " {wildcards.experiment:q} {wildcards.key} {wildcards.block} 2> {log:q}"


rule decomposition:
    """Split the risk over V_J and V_Jc."""
    input:
        plan.upstream("decomposition"),
    output:
        "data/{experiment}/decomposition/{key}/{block}.nc",
    log:
        "logs/{experiment}/decomposition-{key}-{block}.log",
    priority: 1
    conda:
        "../envs/fsdlib.yaml"
    resources:
        mem_mb=plan.memory("decomposition"),
        runtime=plan.minutes("decomposition"),
    shell:
        '"$FSD_PYTHON" -PS "$FSD_JOB"'
        " {wildcards.experiment:q} {wildcards.key} {wildcards.block} 2> {log:q}"


rule bounds:
    """Evaluate rates, hypotheses and predictions."""
    input:
        plan.upstream("bounds"),
    output:
        "data/{experiment}/bounds/{key}/{block}.nc",
    log:
        "logs/{experiment}/bounds-{key}-{block}.log",
    conda:
        "../envs/fsdlib.yaml"
    resources:
        mem_mb=plan.memory("bounds"),
        runtime=plan.minutes("bounds"),
    shell:
        '"$FSD_PYTHON" -PS "$FSD_JOB"'
        " {wildcards.experiment:q} {wildcards.key} {wildcards.block} 2> {log:q}"
