# Nested validation. All that learns from data sees one split's training rows, and no others.


include: "evaluation_jobs.smk"
include: "published_jobs.smk"


rule plan_analysis:
    """Apply the exclusions, resolve duplicate scans, and check the classes again."""
    input:
        features=lambda wildcards: map(set_file, ANALYSES[wildcards.analysis]["sets"]),
        quality=lambda wildcards: expand("qc/scans/{name}.tsv", name=analysis_inputs(wildcards)),
        duplicates="qc/duplicates.tsv",
    output:
        design=DESIGN,
        left_out="analyses/{analysis}/tables/left_out.tsv",
        warnings="analyses/{analysis}/tables/warnings.tsv",
    log:
        "logs/plan_analysis/{analysis}.log",
    conda:
        "../envs/learn.yaml"
    threads: 1
    resources:
        mem_mb=megabytes(analysis_megabytes),
        runtime=minutes(30),
    params:
        call=call("plan_analysis", design_settings),
    shell:
        "{params.call} --features {input.features:q} --quality {input.quality:q}"
        " --duplicates {input.duplicates:q} --design {output.design:q}"
        " --left-out {output.left_out:q} --warnings {output.warnings:q} 2> {log:q}"


rule run_replicates:
    """Make a range of the genetic selector's runs, where one selection is too long for a job."""
    input:
        design=DESIGN,
        features=part_files,
    output:
        f"{PIPELINE}/runs/{SHARD}/{{runs}}.bundle",
    log:
        "logs/run_replicates/{analysis}/{features}/{selector}/{block}/{span}/{runs}.log",
    conda:
        "../envs/learn.yaml"
    threads: 1
    resources:
        mem_mb=megabytes(shard_megabytes),
        runtime=minutes(shard_seconds("select")),
    params:
        call=call("run_replicates", select_settings),
    shell:
        "{params.call} --design {input.design:q} --out {output:q} 2> {log:q}"


rule select_features:
    """Select features for a shard of folds or permutations. Every model shares the result."""
    input:
        design=DESIGN,
        features=part_files,
        replicates=replicate_files,
    output:
        f"{PIPELINE}/selected/{SHARD}.bundle",
    log:
        "logs/select_features/{analysis}/{features}/{selector}/{block}/{span}.log",
    group:
        "shard"
    conda:
        lambda wildcards: str(ENVS[env_name(selection_of(wildcards)["selector"]["env"])])
    threads: 1
    resources:
        mem_mb=megabytes(shard_megabytes),
        runtime=minutes(shard_seconds("select")),
    params:
        call=call("select_features", select_settings),
    shell:
        "{params.call} --design {input.design:q} --replicates {input.replicates:q}"
        " --out {output:q} 2> {log:q}"


rule fit_models:
    """Tune, fit and calibrate the models on those splits, and score their held-out rows."""
    input:
        design=DESIGN,
        features=part_files,
        selections=selected_file,
    output:
        f"{PIPELINE}/fitted/{{env}}/{SHARD}.bundle",
    log:
        "logs/fit_models/{analysis}/{features}/{selector}/{env}/{block}/{span}.log",
    group:
        "shard"
    conda:
        lambda wildcards: str(ENVS[wildcards.env])
    threads: 1
    resources:
        mem_mb=megabytes(shard_megabytes),
        runtime=minutes(shard_seconds("fit")),
    params:
        call=call("fit_models", fit_settings),
    shell:
        "{params.call} --design {input.design:q} --selections {input.selections:q}"
        " --out {output:q} 2> {log:q}"


rule tabulate_results:
    """Estimate performance with intervals and p-values, and compare it with the baselines."""
    input:
        design=DESIGN,
        fitted=fitted_files,
        draws=all_draw_files,
    output:
        expand("analyses/{{analysis}}/tables/{table}.tsv", table=RESULT_TABLES),
        latex="analyses/{analysis}/tables/performance.tex",
        predictions="analyses/{analysis}/predictions.tsv",
        performance="analyses/{analysis}/performance.tsv",
    log:
        "logs/tabulate_results/{analysis}.log",
    group:
        "results"
    conda:
        "../envs/learn.yaml"
    threads: 1
    resources:
        mem_mb=megabytes(analysis_megabytes),
        runtime=minutes(lambda wildcards: 2 * len(pipelines(wildcards))),
    params:
        call=call("tabulate_results", with_draws("pipelines", pipelines)),
    shell:
        "{params.call} --design {input.design:q} --performance {output.performance:q} 2> {log:q}"


rule tabulate_selections:
    """Count how often each feature is selected, and measure how stable the selections are."""
    input:
        design=DESIGN,
        features=analysis_set_files,
        selected=lambda wildcards: [f for about in selections(wildcards) for f in about["files"]],
        draws=all_draw_files,
    output:
        frequencies="analyses/{analysis}/selection.tsv",
        stability="analyses/{analysis}/tables/stability.tsv",
    log:
        "logs/tabulate_selections/{analysis}.log",
    conda:
        "../envs/learn.yaml"
    threads: 1
    resources:
        mem_mb=megabytes(analysis_megabytes),
        runtime=minutes(10),
    params:
        call=call("tabulate_selections", with_draws("selections", selections)),
    shell:
        "{params.call} --design {input.design:q} --frequencies {output.frequencies:q}"
        " --stability {output.stability:q} 2> {log:q}"


rule save_models:
    """Save each final model as JSON, with its recipe and its validation results."""
    input:
        design=DESIGN,
        features=analysis_set_files,
        fitted=lambda wildcards: [about["file"] for about in model_settings(wildcards)["pipelines"]],
        performance="analyses/{analysis}/performance.tsv",
    output:
        directory("analyses/{analysis}/models"),
    log:
        "logs/save_models/{analysis}.log",
    group:
        "results"
    conda:
        "../envs/learn.yaml"
    threads: 1
    resources:
        mem_mb=megabytes(lambda wildcards: 2 * analysis_megabytes(wildcards)),
        runtime=minutes(60),
    params:
        call=call("save_models", model_settings),
    shell:
        "{params.call} --design {input.design:q} --performance {input.performance:q}"
        " --out {output:q} 2> {log:q}"


rule predict:
    """Score a study's people with a saved model."""
    input:
        features=lambda wildcards: map(set_file, PLAN["predict"]["sets"]),
        quality=lambda wildcards: expand("qc/scans/{name}.tsv", name=INPUTS),
    output:
        "predictions/{model}.tsv",
    log:
        "logs/predict/{model}.log",
    conda:
        "../envs/learn.yaml"
    threads: 1
    resources:
        mem_mb=megabytes(500 + 4 * sum(map(set_megabytes, SETS))),
        runtime=minutes(60),
    params:
        call=call("predict", lambda wildcards: PLAN["predict"]),
    shell:
        "{params.call} --features {input.features:q} --quality {input.quality:q}"
        " --out {output:q} 2> {log:q}"
