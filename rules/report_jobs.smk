# The files and settings of the figures, the cohort tables, the report and the provenance record.

from scan2marker.workflow.code import library_digest


def about_analysis(name):
    """What figures and the report need to know beside the tables."""
    analysis = ANALYSES[name]
    roster = analysis["roster"]
    has_two = len(roster["classes"]) == 2 or roster["event"]
    drawn = {
        "performance": True,
        "roc": has_two,
        "predicted_observed": not roster["classes"],
        "confusion": len(roster["classes"]) > 2,
        "selection_frequency": any(s["label"] != "none" for s in analysis["selections"].values()),
        "selection_brain": regional_files(name),
        "permutations": analysis["permutations"],
        "calibration": has_two,
        "decision": has_two,
    }
    paper = analysis["published"]
    return {key: roster[key] for key in ("outcome", "classes", "site", "external")} | {
        "event": roster["event"] and roster["event"]["words"],
        "figures": [figure for figure, applies in drawn.items() if applies],
        "exhibits": paper["exhibits"] if paper else [],
        "published": paper and {key: paper[key] for key in ("metrics", "methods", "section")},
    }


def cohort_settings(wildcards):
    analysis = ANALYSES[wildcards.analysis]
    outcome, event = (analysis["roster"][key] for key in ("outcome", "event"))
    about = {"outcome": outcome, "event": event and event["words"]}
    return about | {"columns": analysis["demographics"]}


def figure_settings(name):
    about = about_analysis(name) | {"regional": regional_files(name)}
    style = {"style": STUDY["figures"], "formats": FORMATS}
    return lambda wildcards: style | {"about": about}


def figure_files(*names):
    return [
        f"analyses/{name}/figures/{figure}.{suffix}"
        for name in names
        for figure in about_analysis(name)["figures"]
        for suffix in FORMATS
    ]


def exhibit_files():
    """The papers' figures and tables that the report shows."""
    listed = {name: about_analysis(name)["exhibits"] for name in ANALYSES}
    return [f"analyses/{name}/{each['file']}" for name in listed for each in listed[name]]


def report_settings(wildcards):
    shown = ("kind", "methods", "recipe", "warnings", "outputs")
    return {
        "version": PLAN["version"],
        "study": {key: value for key, value in STUDY.items() if key != "shards"},
        "inputs": {
            name: {key: source[key] for key in shown} | {"count": len(source["scans"])}
            for name, source in INPUTS.items()
        },
        "sets": SETS,
        "analyses": {name: about_analysis(name) for name in ANALYSES},
    }


def provenance_settings(wildcards):
    from importlib.metadata import version

    return {
        "versions": {"scan2marker": PLAN["version"], "snakemake": version("snakemake")},
        "code": library_digest(),
        "study_file": PLAN["file"],
        "study": STUDY,
        "seed": STUDY["seed"],
        "envs": {name: file.read_text() for name, file in ENVS.items()},
        "files": PLAN["files"],
    }
