# The papers' own protocols: on the real outcomes, and on shuffled ones.


include: "published_jobs.smk"


rule replicate_protocol:
    """Make a range of a protocol's genetic runs or bootstraps."""
    input:
        design=DESIGN,
        features=analysis_set_files,
    output:
        f"{PROTOCOL}/runs/{{span}}/{{runs}}.bundle",
    log:
        "logs/replicate_protocol/{analysis}/{features}/{span}/{runs}.log",
    conda:
        "../envs/learn.yaml"
    threads: 1
    resources:
        mem_mb=megabytes(analysis_megabytes),
        runtime=minutes(protocol_seconds),
    params:
        call=call("run_protocol", protocol_settings),
    shell:
        "{params.call} --design {input.design:q} --out {output:q} 2> {log:q}"


rule run_protocol:
    """Run a paper's protocol for a range of draws: the real outcomes first, then shuffled ones."""
    input:
        design=DESIGN,
        features=analysis_set_files,
        runs=protocol_run_files,
    output:
        f"{PROTOCOL}/draws/{{span}}.bundle",
    log:
        "logs/run_protocol/{analysis}/{features}/{span}.log",
    conda:
        "../envs/learn.yaml"
    threads: 1
    resources:
        mem_mb=megabytes(analysis_megabytes),
        runtime=minutes(protocol_seconds),
    params:
        call=call("run_protocol", protocol_settings),
    shell:
        "{params.call} --design {input.design:q} --runs {input.runs:q} --out {output:q} 2> {log:q}"


rule draw_templates:
    """Draw the network templates behind an input's resemblance features."""
    input:
        lambda wildcards: made_templates(wildcards),  # defined only with a bold input
    output:
        expand("analyses/{{analysis}}/figures/published/templates.{{input}}.{to}", to=FORMATS[1:]),
        picture="analyses/{analysis}/figures/published/templates.{input}.png",
    log:
        "logs/draw_templates/{analysis}/{input}.log",
    conda:
        "../envs/bold.yaml"
    threads: 1
    resources:
        mem_mb=megabytes(800),
        runtime=minutes(20),
    params:
        call=call("draw_templates", template_figure_settings),
    shell:
        "{params.call} --made {input:q} --out {output.picture:q} 2> {log:q}"


# Rules for each analysis, because each has its own tables and figures.
for published_number, published_name in enumerate(PUBLISHED, start=1):

    rule:
        """Make the paper's tables, as TSV and LaTeX."""
        name:
            f"tabulate_paper_{published_number}"
        input:
            paper_inputs(published_name),
            design=DESIGN.format(analysis=published_name),
            performance=f"analyses/{published_name}/performance.tsv",
        output:
            published_tables(published_name),
        log:
            f"logs/tabulate_paper/{published_name}.log",
        conda:
            "../envs/learn.yaml"
        threads: 1
        resources:
            mem_mb=megabytes(500 + 4 * sum(map(set_megabytes, ANALYSES[published_name]["sets"]))),
            runtime=minutes(120),
        params:
            call=call("tabulate_paper", fixed(paper_settings(published_name))),
        shell:
            "{params.call} --design {input.design:q} --performance {input.performance:q} 2> {log:q}"

    rule:
        """Draw the paper's figures from those tables."""
        name:
            f"draw_paper_{published_number}"
        input:
            published_tables(published_name),
            table=f"analyses/{published_name}/tables/published/side_by_side.tsv",
        output:
            paper_figures(published_name),
        log:
            f"logs/draw_paper/{published_name}.log",
        conda:
            "../envs/figures.yaml"
        threads: 1
        resources:
            mem_mb=megabytes(800),
            runtime=minutes(60),
        params:
            call=call("draw_paper", fixed(paper_figure_settings(published_name))),
        shell:
            "{params.call} --table {input.table:q} 2> {log:q}"
