# From images to feature tables, then to selection, models, figures and a report.

import sys

sys.path.insert(0, f"{workflow.basedir}/scripts")

from scan2marker.cli.start import open_study

PLAN = open_study("frozen" in config, workflow.overwrite_configfiles, workflow.remote_exec)


workdir: PLAN["output"]


include: "rules/common.smk"
include: "rules/scans.smk"
include: "rules/atlases.smk"


for kind in image_kinds():

    include: f"rules/{kind}.smk"


include: "rules/features.smk"
include: "rules/quality.smk"
include: "rules/evaluation.smk"
include: "rules/report.smk"
include: "rules/published.smk"


rule features:
    """Time series, connectomes, feature tables and their quality control."""
    input:
        feature_files(),


rule tables:
    """The result tables and saved models."""
    input:
        table_files(*ANALYSES),
        published_tables(*ANALYSES),
        expand("analyses/{name}/models", name=ANALYSES),
        "qc/exclusions.tsv",


rule figures:
    """The figures."""
    input:
        figure_files(*ANALYSES),
        published_figures(*ANALYSES),


rule report:
    """The report."""
    input:
        rules.write_report.output,


rule all:
    """Everything; for `predict`, the predictions."""
    default_target: True
    input:
        (
            PLAN["predict"]["output"]
            if "predict" in PLAN
            else [
                *(*rules.features.input, *rules.tables.input, *rules.figures.input),
                *(*rules.report.input, "provenance.json"),
            ]
        ),


rule setup:
    """What needs the network."""
    input:
        [path for source in INPUTS.values() for path in source["setup"]],
