# The files and settings of the jobs that make feature sets and check their quality.


def recipe(wildcards, *keys):
    return {key: INPUTS[input_name(wildcards)]["recipe"].get(key) for key in keys}


def edges_settings(wildcards):
    weight = wildcards.source.partition(".")[2]
    name = f"{wildcards.source}.edges"
    return {"name": name, "weight": weight, **recipe(wildcards, "measure", "fisher_z")}


def graph_settings(wildcards):
    about = {"name": wildcards.set, "metric": SETS[wildcards.set]["kind"], "span": wildcards.span}
    return about | recipe(wildcards, "negative", "local_efficiency")


def quality_settings(wildcards):
    source = INPUTS[wildcards.input]
    return {key: source[key] for key in ("missing", "alike", "worst_first")}


def duplicate_settings(wildcards):
    """Which feature set stands for each input, and the groups of scans that are one person."""
    groups = [
        {row["participant"]: row["group"] for row in analysis["roster"]["rows"].values()}
        for analysis in PLAN["analyses"].values()
        if analysis["roster"]["group"]
    ]
    return {"inputs": list(INPUTS), "groups": groups}


def graph_chunks(wildcards):
    spans = costs.ranges(scan_count(wildcards), costs.GRAPHS_IN_A_JOB)
    return [f"work/graphs/{wildcards.set}/{span}.bundle" for span in spans]


def graph_seconds(wildcards):
    regions = INPUTS[input_name(wildcards)]["regions"]
    return costs.GRAPHS_IN_A_JOB * costs.graph_seconds(SETS[wildcards.set]["kind"], regions)


def feature_files():
    files = [f"features/{name}.{table}" for name in SETS for table in ("tsv", "columns.tsv")]
    for name, source in INPUTS.items():
        files += [f"timeseries/{name}"] * source["timeseries"]
        files += [f"connectomes/{name}.{w}".rstrip(".") for w in source["connectomes"]]
        files += [f"{folder}/{name}" for folder in source["folders"]]
        files += [*source["outputs"], f"qc/scans/{name}.tsv"]
    return [*files, "qc/duplicates.tsv", "qc/cohort.tsv"]
