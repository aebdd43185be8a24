# Figures, cohort tables and the report. They read saved results only, so redrawing refits nothing.


include: "report_jobs.smk"


# A rule for each analysis, because each has its own list of figures.
for analysis_name in ANALYSES:

    rule:
        """Draw an analysis's figures."""
        name:
            f"draw_figures_{list(ANALYSES).index(analysis_name) + 1}"
        input:
            table_files(analysis_name),
            sorted(set().union(*regional_files(analysis_name).values())),
            performance=f"analyses/{analysis_name}/performance.tsv",
        output:
            [
                report(file, category=analysis_name) if file.endswith(".png") else file
                for file in figure_files(analysis_name)
            ],
        log:
            f"logs/draw_figures/{analysis_name}.log",
        group:
            "results"
        conda:
            "../envs/figures.yaml"
        threads: 1
        resources:
            mem_mb=megabytes(800),
            runtime=minutes(30),
        params:
            call=call("draw_figures", figure_settings(analysis_name)),
        shell:
            "{params.call} --performance {input.performance:q} 2> {log:q}"


rule tabulate_participants:
    """Describe everybody in the study."""
    output:
        table="qc/cohort.tsv",
        latex="qc/cohort.tex",
    log:
        "logs/tabulate_participants.log",
    conda:
        "../envs/features.yaml"
    threads: 1
    resources:
        mem_mb=megabytes(100),
        runtime=minutes(5),
    params:
        call=call("tabulate_cohort", lambda _: PLAN["cohort"]),
    shell:
        "{params.call} --out {output.table:q} 2> {log:q}"


rule tabulate_cohort:
    """Describe the rows of an analysis, by cohort and outcome."""
    input:
        DESIGN,
    output:
        table="analyses/{analysis}/tables/cohort.tsv",
        latex="analyses/{analysis}/tables/cohort.tex",
    log:
        "logs/tabulate_cohort/{analysis}.log",
    conda:
        "../envs/features.yaml"
    threads: 1
    resources:
        mem_mb=megabytes(100),
        runtime=minutes(5),
    params:
        call=call("tabulate_cohort", cohort_settings),
    shell:
        "{params.call} --design {input:q} --out {output.table:q} 2> {log:q}"


rule list_exclusions:
    """List everybody who is left out, and why."""
    input:
        quality=expand("qc/scans/{name}.tsv", name=INPUTS),
        left_out=expand("analyses/{name}/tables/left_out.tsv", name=ANALYSES),
    output:
        report("qc/exclusions.tsv", category="Quality control"),
    log:
        "logs/list_exclusions.log",
    conda:
        "../envs/features.yaml"
    threads: 1
    resources:
        mem_mb=megabytes(100),
        runtime=minutes(5),
    params:
        call=call(
            "list_exclusions", lambda _: {"excluded": PLAN["excluded"], "analyses": [*ANALYSES]}
        ),
    shell:
        "{params.call} --quality {input.quality:q} --left-out {input.left_out:q}"
        " --out {output:q} 2> {log:q}"


rule record_provenance:
    """Record the resolved study, every package's version and every input's checksum."""
    output:
        "provenance.json",
    log:
        "logs/record_provenance.log",
    conda:
        "../envs/features.yaml"
    threads: 1
    resources:
        mem_mb=megabytes(200),
        runtime=minutes(0.5 * len(PLAN["files"])),
    params:
        call=call("record_provenance", provenance_settings),
    shell:
        "{params.call} --out {output:q} 2> {log:q}"


rule write_report:
    """Write the report: one file that opens offline."""
    input:
        feature_files(),
        table_files(*ANALYSES),
        figure_files(*ANALYSES),
        exhibit_files(),
        "qc/exclusions.tsv",
    output:
        page=report("report.html", category="Report"),
        summary="work/summary.txt",
    log:
        "logs/write_report.log",
    conda:
        "../envs/figures.yaml"
    threads: 1
    resources:
        mem_mb=megabytes(600),
        runtime=minutes(30),
    params:
        call=call("write_report", report_settings),
    shell:
        "{params.call} --out {output.page:q} --summary {output.summary:q} 2> {log:q}"
