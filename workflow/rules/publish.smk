rule figure:
    """Judge an experiment's checks and draw its figure."""
    input:
        fsd.figure_inputs,
    output:
        png=report(
            "figures/{experiment}.png",
            caption="../report/figure.rst",
            category="Figures",
            labels={"experiment": "{experiment}"},
        ),
        pdf="figures/{experiment}.pdf",
        csv="figures/{experiment}.csv",
        record="data/{experiment}/published.json",
    log:
        "logs/{experiment}/figure.log",
    conda:
        "../envs/fsdlib.yaml"
    resources:
        mem_mb=fsd.memory("figure"),
        runtime=fsd.minutes("figure"),
    params:
        python=job_python(workflow),
        key=fsd.key("figure"),
        caption=fsd.caption,
    shell:
        "{params.python:q} -m fsdlib.pipeline.job {wildcards.experiment:q} {params.key}"
        " > {log:q} 2>&1"


rule gallery:
    """Gather the figures in one page, and the checks in one table."""
    input:
        fsd.gallery_inputs,
    output:
        page="figures/index.html",
        checks=report("figures/checks.csv", caption="../report/checks.rst", category="Checks"),
        record="data/gallery.json",
    log:
        "logs/gallery.log",
    localrule: True
    conda:
        "../envs/fsdlib.yaml"
    params:
        python=job_python(workflow),
        key=fsd.plan["gallery"],
    shell:
        "{params.python:q} -m fsdlib.pipeline.job gallery {params.key} > {log:q} 2>&1"
