# The files and settings of the jobs for the papers' protocols.

PUBLISHED = {name: a["published"] for name, a in ANALYSES.items() if a["published"]}
PROTOCOL = "work/published/{analysis}/{features}"


def protocol_plan(name, features):
    """Without the number of shuffles, so that raising it keeps finished shards."""
    published, selections = PUBLISHED[name], ANALYSES[name]["selections"]
    return {
        "name": published["name"],
        "settings": {k: v for k, v in published["settings"].items() if k != "shuffles"},
        "selectors": {
            label: {"settings": settings, "parts": parts(selections[f"{features}/{label}"])}
            for label, settings in published["selectors"].items()
        },
        "models": published["models"],
    }


def protocol_settings(wildcards):
    plan = protocol_plan(wildcards.analysis, wildcards.features)
    return plan | {"span": wildcards.span, "runs": wildcards.get("runs")}


def protocol_shard(wildcards):
    return PUBLISHED[wildcards.analysis]["shards"][wildcards.features][wildcards.span]


def protocol_run_files(wildcards):
    folder = f"{PROTOCOL}/runs/{{span}}".format(**wildcards)
    return [f"{folder}/{runs}.bundle" for runs in protocol_shard(wildcards)["runs"]]


def protocol_seconds(wildcards):
    return protocol_shard(wildcards)["seconds"]


def draw_files(name):
    """By feature set; none without a published protocol."""
    return {
        features: [f"work/published/{name}/{features}/draws/{span}.bundle" for span in shards]
        for features, shards in (PUBLISHED[name]["shards"] if name in PUBLISHED else {}).items()
    }


def all_draw_files(wildcards):
    return [file for files in draw_files(wildcards.analysis).values() for file in files]


def with_draws(key, listing):
    return lambda wildcards: {key: listing(wildcards), "draws": draw_files(wildcards.analysis)}


def contrasts(name):
    """The real draws of the other analyses that count regions as this one does."""
    return {
        other: {features: files[0] for features, files in draw_files(other).items()}
        for other in PUBLISHED
        if other != name and PUBLISHED[name]["name"] == PUBLISHED[other]["name"] == "wutzl2019"
    }


def paper_inputs(name):
    selections = ANALYSES[name]["selections"].values()
    files = {part["file"] for selection in selections for part in parts(selection)}
    files.update(PUBLISHED[name]["data"]["quality"], *map(dict.values, contrasts(name).values()))
    return sorted(files.union(*draw_files(name).values()))


def paper_settings(name):
    published = PUBLISHED[name]
    sets = {
        features: protocol_plan(name, features) | {"files": files}
        for features, files in draw_files(name).items()
    }
    shared = {key: published[key] for key in ("name", "metrics", "tables", "data")}
    return shared | {"sets": sets, "data": published["data"] | {"contrasts": contrasts(name)}}


def published_tables(*names):
    return [
        f"analyses/{name}/tables/published/{table}.{suffix}"
        for name in names
        for table, caption in (PUBLISHED[name]["tables"] if name in PUBLISHED else {}).items()
        for suffix in ["tsv", *["tex"] * bool(caption)]
    ]


def published_figures(*names):
    """With the templates, which have a rule of their own."""
    exhibits = ((n, e["file"]) for n in names for e in about_analysis(n)["exhibits"])
    return [
        f"analyses/{name}/{file.removesuffix('png')}{suffix}"
        for name, file in exhibits
        if file.endswith(".png")
        for suffix in FORMATS
    ]


def paper_figures(name):
    return [
        f"analyses/{name}/figures/published/{figure}.{suffix}"
        for figure in PUBLISHED[name]["figures"]
        for suffix in FORMATS
    ]


def paper_figure_settings(name):
    about = {key: about_analysis(name)[key] for key in ("outcome", "classes", "event")}
    shared = {key: PUBLISHED[name][key] for key in ("name", "figures", "settings")}
    return shared | {"about": about, "style": STUDY["figures"], "formats": FORMATS}


def template_figure_settings(wildcards):
    resemblance = INPUTS[wildcards.input]["settings"]["resemblance"]
    about = {"given": resemblance.get("templates") or {}, "threshold": resemblance["threshold"]}
    return about | {"style": STUDY["figures"], "formats": FORMATS}


def fixed(value):
    """As a function of the wildcards."""
    return lambda wildcards: value
