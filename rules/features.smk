# From scans to feature sets. Nothing here sees an outcome.


include: "features_jobs.smk"


# In no group: Snakemake would recount its inputs, one for each scan, as each of them ends.
rule build_edges:
    """Make each scan's connectome, from its time series if it has one, and take its edges."""
    input:
        scan_files,
    output:
        "work/features/{source}.edges.bundle",
    log:
        "logs/build_edges/{source}.log",
    conda:
        "../envs/features.yaml"
    threads: 1
    resources:
        mem_mb=megabytes(lambda wildcards: 300 + 2 * edges_megabytes(wildcards)),
        runtime=minutes(lambda wildcards: 0.05 * edges_megabytes(wildcards)),
    params:
        call=call("build_edges", edges_settings),
    shell:
        "{params.call} --scans {input:q} --out {output:q} 2> {log:q}"


rule publish_connectomes:
    """Write each scan's connectome as a table."""
    input:
        "work/features/{source}.edges.bundle",
    output:
        directory("connectomes/{source}"),
    log:
        "logs/publish_connectomes/{source}.log",
    group:
        "features"
    conda:
        "../envs/features.yaml"
    threads: 1
    resources:
        mem_mb=megabytes(lambda wildcards: 100 + edges_megabytes(wildcards)),
        runtime=minutes(lambda wildcards: 0.05 * edges_megabytes(wildcards)),
    params:
        call=call("publish_connectomes"),
    shell:
        "{params.call} --edges {input:q} --out {output:q} 2> {log:q}"


rule measure_graphs:
    """Compute one graph metric for a range of the connectomes."""
    input:
        lambda wildcards: set_file(SETS[wildcards.set]["edges"]),
    output:
        "work/graphs/{set}/{span}.bundle",
    log:
        "logs/measure_graphs/{set}/{span}.log",
    conda:
        "../envs/features.yaml"
    threads: 1
    resources:
        mem_mb=megabytes(600),
        runtime=minutes(graph_seconds),
    params:
        call=call("measure_graphs", graph_settings),
    shell:
        "{params.call} --edges {input:q} --out {output:q} 2> {log:q}"


rule gather_graphs:
    """Join those ranges into a feature set."""
    input:
        graph_chunks,
    output:
        "work/features/{set}.bundle",
    log:
        "logs/gather_graphs/{set}.log",
    wildcard_constraints:
        set=one_of(name for name, about in SETS.items() if "edges" in about),
    group:
        "features"
    conda:
        "../envs/features.yaml"
    threads: 1
    resources:
        mem_mb=megabytes(lambda wildcards: 100 + 2 * set_megabytes(wildcards.set)),
        runtime=minutes(5),
    params:
        call=call("gather_graphs"),
    shell:
        "{params.call} --parts {input:q} --out {output:q} 2> {log:q}"


rule gather_rows:
    """Join the scans' rows of a table, such as radiomics, into a feature set."""
    input:
        scan_files,
    output:
        "work/features/{set}.bundle",
    log:
        "logs/gather_rows/{set}.log",
    wildcard_constraints:
        set=one_of(name for name, about in SETS.items() if "table" in about),
    group:
        "features"
    conda:
        "../envs/features.yaml"
    threads: 1
    resources:
        mem_mb=megabytes(lambda wildcards: 200 + 3 * set_megabytes(wildcards.set)),
        runtime=minutes(10),
    params:
        call=call("gather_rows", lambda w: {"name": w.set, "table": SETS[w.set]["table"]}),
    shell:
        "{params.call} --scans {input:q} --out {output:q} 2> {log:q}"


rule publish_features:
    """Write a feature set as a table, and what each column is."""
    input:
        "work/features/{set}.bundle",
    output:
        table="features/{set}.tsv",
        columns="features/{set}.columns.tsv",
    log:
        "logs/publish_features/{set}.log",
    wildcard_constraints:
        set=one_of(SETS),
    group:
        "features"
    conda:
        "../envs/features.yaml"
    threads: 1
    resources:
        mem_mb=megabytes(lambda wildcards: 200 + set_megabytes(wildcards.set)),
        runtime=minutes(lambda wildcards: 0.02 * set_megabytes(wildcards.set)),
    params:
        call=call("publish_features"),
    shell:
        "{params.call} --features {input:q} --table {output.table:q}"
        " --columns {output.columns:q} 2> {log:q}"
