# The files and settings of an analysis's jobs.

ANALYSES = PLAN["analyses"]
RESULT_TABLES = ["best", "comparisons", "roc", "calibration", "decision", "permutations"]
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


def table_files(*names):
    tables = [*RESULT_TABLES, "stability", "warnings", "left_out", "cohort"]
    tables = ["performance", "predictions", "selection", *(f"tables/{table}" for table in tables)]
    return [f"analyses/{name}/{table}.tsv" for name in names for table in tables]


wildcard_constraints:
    analysis=one_of(ANALYSES),
    features="[^/]+",
    selector="[^/]+",
    block=r"\w+",
    env=r"\w+",
    runs=r"\d+-\d+",
