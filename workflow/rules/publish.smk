rule figure:
    """Judge an experiment's checks and draw its figure."""
    input:
        plan.figure_inputs,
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
        mem_mb=plan.memory("figure"),
        runtime=plan.minutes("figure"),
    params:
        key=plan.key("figure"),
        caption=plan.caption,
    shell:
        '"$FSD_PYTHON" -m fsdlib.pipeline.job' " {wildcards.experiment:q} {params.key} 2> {log:q}"


rule gallery:
    """Gather the figures in one page, and the checks in one table."""
    input:
        plan.gallery_inputs,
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
        key=plan.gallery_key,
    shell:
        '"$FSD_PYTHON" -m fsdlib.pipeline.job gallery {params.key} 2> {log:q}'
