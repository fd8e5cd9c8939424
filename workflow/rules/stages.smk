rule problem:
    """Describe the population, and record the seed and checksum of each draw."""
    input:
        fsd.upstream("problem"),
    output:
        "data/{experiment}/problem/{key}/{block}.nc",
    log:
        "logs/{experiment}/problem-{key}-{block}.log",
    conda:
        "../envs/fsdlib.yaml"
    resources:
        mem_mb=fsd.memory("problem"),
        runtime=fsd.minutes("problem"),
    params:
        python=job_python(workflow),
    shell:
        "{params.python:q} -m fsdlib.pipeline.job {wildcards.experiment:q} {wildcards.key}"
        " {wildcards.block} > {log:q} 2>&1"


rule fit:
    """Fit the estimators on each draw."""
    input:
        fsd.upstream("fit"),
    output:
        "data/{experiment}/fit/{key}/{block}.nc",
    log:
        "logs/{experiment}/fit-{key}-{block}.log",
    conda:
        "../envs/fsdlib.yaml"
    resources:
        mem_mb=fsd.memory("fit"),
        runtime=fsd.minutes("fit"),
    params:
        python=job_python(workflow),
    shell:
        "{params.python:q} -m fsdlib.pipeline.job {wildcards.experiment:q} {wildcards.key}"
        " {wildcards.block} > {log:q} 2>&1"


rule decomposition:
    """Split the risk over V_J and V_Jc."""
    input:
        fsd.upstream("decomposition"),
    output:
        "data/{experiment}/decomposition/{key}/{block}.nc",
    log:
        "logs/{experiment}/decomposition-{key}-{block}.log",
    conda:
        "../envs/fsdlib.yaml"
    resources:
        mem_mb=fsd.memory("decomposition"),
        runtime=fsd.minutes("decomposition"),
    params:
        python=job_python(workflow),
    shell:
        "{params.python:q} -m fsdlib.pipeline.job {wildcards.experiment:q} {wildcards.key}"
        " {wildcards.block} > {log:q} 2>&1"


rule bounds:
    """Evaluate rates, hypotheses and predictions."""
    input:
        fsd.upstream("bounds"),
    output:
        "data/{experiment}/bounds/{key}/{block}.nc",
    log:
        "logs/{experiment}/bounds-{key}-{block}.log",
    conda:
        "../envs/fsdlib.yaml"
    resources:
        mem_mb=fsd.memory("bounds"),
        runtime=fsd.minutes("bounds"),
    params:
        python=job_python(workflow),
    shell:
        "{params.python:q} -m fsdlib.pipeline.job {wildcards.experiment:q} {wildcards.key}"
        " {wildcards.block} > {log:q} 2>&1"
