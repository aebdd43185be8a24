# The files and settings of an analysis's jobs.

ANALYSES = PLAN["analyses"]
RESULT_TABLES = ["best", "comparisons", "roc", "calibration", "decision", "permutations"]
FORMATS = list(dict.fromkeys(["png", *STUDY["figures"]["formats"]]))
DESIGN = "work/analyses/{analysis}/design.bundle"
PIPELINE = "work/analyses/{analysis}/{features}/{selector}"
SHARD = "{block}/{span}"


def selection_of(wildcards):
    return ANALYSES[wildcards.analysis]["selections"][f"{wildcards.features}/{wildcards.selector}"]


def parts(selection):
    """The feature sets to load. Under `prevalence`, a graph metric is computed inside folds."""
    listed = []
    for name in selection["parts"]:
        about = SETS[name]
        if "edges" in about and selection["selector"]["name"] == "prevalence":
            settings = INPUTS[about["input"]]["recipe"]
            graph = {key: settings[key] for key in ("negative", "local_efficiency")}
            listed.append(
                {"file": set_file(about["edges"]), "graph": graph | {"metric": about["kind"]}}
            )
        else:
            listed.append({"file": set_file(name), "graph": None})
    return listed


def part_files(wildcards):
    return [part["file"] for part in parts(selection_of(wildcards))]


def analysis_set_files(wildcards):
    selections = ANALYSES[wildcards.analysis]["selections"].values()
    return sorted({part["file"] for selection in selections for part in parts(selection)})


def analysis_inputs(wildcards):
    """Those that give the analysis features or quality measures."""
    analysis = ANALYSES[wildcards.analysis]
    terms = analysis["roster"]["covariates"] + analysis["roster"]["confounds"]
    names = {SETS[name]["input"] for name in analysis["sets"]} | {term["input"] for term in terms}
    return sorted(names - {None})


def design_settings(wildcards):
    motion = {name: INPUTS[name]["motion"] for name in analysis_inputs(wildcards)}
    return {
        "name": wildcards.analysis,
        "seed": STUDY["seed"],
        "roster": ANALYSES[wildcards.analysis]["roster"],
        "motion": {name: measure for name, measure in motion.items() if measure},
    }


def shard_settings(wildcards):
    return {"parts": parts(selection_of(wildcards)), "shard": f"{wildcards.block}/{wildcards.span}"}


def select_settings(wildcards):
    selector = selection_of(wildcards)["selector"]
    return shard_settings(wildcards) | {"selector": selector, "runs": wildcards.get("runs")}


def fit_settings(wildcards):
    selection = selection_of(wildcards)
    models = {
        label: model
        for label, model in selection["models"].items()
        if env_name(model["env"]) == wildcards.env
        and (wildcards.block == "folds" or label in selection["asked"])
    }
    return shard_settings(wildcards) | {"features": wildcards.features, "models": models}


def replicate_files(wildcards):
    folder = f"{PIPELINE}/runs/{SHARD}".format(**wildcards)
    return [f"{folder}/{runs}.bundle" for runs in selection_of(wildcards)["runs"]]


def selected_file(wildcards):
    is_selected = selection_of(wildcards)["selector"]["name"] != "none"
    return [f"{PIPELINE}/selected/{SHARD}.bundle".format(**wildcards)] * is_selected


def shard_seconds(step):
    def seconds(wildcards):
        selection = selection_of(wildcards)
        total = selection["shards"][f"{wildcards.block}/{wildcards.span}"][step]
        return total / len(selection["runs"]) if wildcards.get("runs") else total

    return seconds


def shard_megabytes(wildcards):
    selection = selection_of(wildcards)
    return 400 + 8e-6 * selection["rows"] * (4 * selection["width"] + 4 * selection["rows"])


def analysis_megabytes(wildcards):
    analysis = ANALYSES[wildcards.analysis]
    vectors = len(pipelines(wildcards)) * analysis["repeats"] * (100 + analysis["permutations"])
    rows = sum(analysis["counts"].values())
    return 300 + 3 * sum(map(set_megabytes, analysis["sets"])) + 2e-5 * rows * vectors


def pipelines(wildcards):
    """Each pipeline and baseline, with its fitted shards by block."""
    listed = []
    for name, selection in ANALYSES[wildcards.analysis]["selections"].items():
        for label, model in selection["models"].items():
            folder = f"work/analyses/{wildcards.analysis}/{name}/fitted/{env_name(model['env'])}"
            is_asked, blocks = label in selection["asked"], {}
            for shard in selection["shards"]:
                if is_asked or shard.startswith("folds/"):
                    blocks.setdefault(Path(shard).parent.name, []).append(
                        f"{folder}/{shard}.bundle"
                    )
            key = {
                "features": selection["features"],
                "selector": selection["label"],
                "model": label,
            }
            listed.append({"key": key | {"is_baseline": not is_asked}, "blocks": blocks})
    return listed


def fitted_files(wildcards):
    blocks = (files for about in pipelines(wildcards) for files in about["blocks"].values())
    return list(dict.fromkeys(file for files in blocks for file in files))


def selections(wildcards):
    return [
        {
            "key": {"features": selection["features"], "selector": selection["label"]},
            "parts": parts(selection),
            "files": [
                f"work/analyses/{wildcards.analysis}/{name}/selected/{shard}.bundle"
                for shard in selection["shards"]
                if shard.startswith("folds/")
            ],
        }
        for name, selection in ANALYSES[wildcards.analysis]["selections"].items()
        if selection["selector"]["name"] != "none"
    ]


def model_settings(wildcards):
    """The pipelines whose models are saved: all but baselines and the user's own classes."""
    analysis, saved = ANALYSES[wildcards.analysis], []
    roster = analysis["roster"]
    for about in pipelines(wildcards):
        key = about["key"]
        selection = analysis["selections"][f"{key['features']}/{key['selector']}"]
        model = selection["models"][key["model"]]
        if key["is_baseline"] or model["name"] == "custom":
            continue
        sources = {SETS[name]["input"] for name in selection["parts"]}
        sources |= {term["input"] for term in roster["covariates"] + roster["confounds"]} - {None}
        saved.append(
            {
                "key": key,
                "file": about["blocks"]["folds"][0],
                "parts": parts(selection),
                "inputs": {
                    name: {"kind": INPUTS[name]["kind"], "settings": INPUTS[name]["recipe"]}
                    for name in sorted(sources)
                },
                "about": {
                    "selector_settings": selection["selector"]["settings"],
                    "holds_training_rows": model["keeps_rows"],
                },
            }
        )
    return {
        "about": {
            "scan2marker": PLAN["version"],
            "study": STUDY["name"],
            "analysis": wildcards.analysis,
        },
        "outcome": {key: roster[key] for key in ("outcome", "classes", "event")},
        "columns": {"id": STUDY["id"], "site": roster["site"]},
        "pipelines": saved,
    }


def regional_files(name):
    """For each selection, the feature sets whose columns are edges or regions."""
    files = {
        key: [
            part["file"]
            for part, set_name in zip(parts(selection), selection["parts"])
            if SETS[set_name]["kind"] not in ("global", "table", "radiomics", "delta")
        ]
        for key, selection in ANALYSES[name]["selections"].items()
        if selection["label"] != "none"
    }
    return {key: list(dict.fromkeys(own)) for key, own in files.items() if own}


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
    return {key: roster[key] for key in ("outcome", "classes", "site", "external")} | {
        "event": roster["event"] and roster["event"]["words"],
        "figures": [figure for figure, applies in drawn.items() if applies],
        **about_published(name),
    }


def figure_settings(name):
    about = about_analysis(name) | {"regional": regional_files(name)}
    style = {"style": STUDY["figures"], "formats": FORMATS}
    return lambda wildcards: style | {"about": about, "figures": about["figures"]}


def table_files(*names):
    tables = [*RESULT_TABLES, "stability", "warnings", "left_out", "cohort"]
    tables = ["performance", "predictions", "selection", *(f"tables/{table}" for table in tables)]
    return [f"analyses/{name}/{table}.tsv" for name in names for table in tables]


def figure_files(*names):
    return [
        f"analyses/{name}/figures/{figure}.{suffix}"
        for name in names
        for figure in about_analysis(name)["figures"]
        for suffix in FORMATS
    ]


def exhibit_files():
    """The further figures and tables that the report shows."""
    listed = {name: about_analysis(name).get("exhibits", []) for name in ANALYSES}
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


wildcard_constraints:
    analysis=one_of(ANALYSES),
    features="[^/]+",
    selector="[^/]+",
    block=r"\w+",
    env=r"\w+",
    runs=r"\d+-\d+",
