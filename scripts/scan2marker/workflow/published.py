"""A published protocol's part of the plan: its methods, data, shards, tables and figures."""

from pathlib import Path
from typing import Any

from scan2marker.errors import StudyError
from scan2marker.evaluation.cohort_table import side_names
from scan2marker.io.matrix import read_arrays
from scan2marker.job import span_range
from scan2marker.published.exhibits import COMMON, paper
from scan2marker.study.analysis import Analysis
from scan2marker.study.files import Paths, stamp
from scan2marker.study.inputs.base import Located
from scan2marker.study.participants import Participants
from scan2marker.study.schema import Shards
from scan2marker.study.terms import Term, describe_term, term_values
from scan2marker.workflow import costs

Planned = dict[str, Any]
AUTHORS = {"training": {"X_HDX", "HDX_T1_3"}, "controls": {"X_750", "X_HDX"}}
TEMPLATES = "The network templates from above: the most extreme T along each line of sight."
WITHOUT_REGIONS = ("table", "global", "radiomics", "delta")


def plan_published(
    analysis: Analysis,
    planned: Planned,
    people: Participants,
    located: dict[str, Located],
    sets: dict[str, Planned],
    paths: Paths,
    shards: Shards,
) -> Planned:
    assert analysis.published
    name, protocol = analysis.published.name, analysis.published.settings
    roster, settings, about = planned["roster"], protocol.resolved(), paper(name)
    task = "binary" if len(roster["classes"]) == 2 else "event" if roster["event"] else None
    if task not in protocol.tasks:
        also = ", or a numeric outcome with an `event`" * ("event" in protocol.tasks)
        raise StudyError(f"{name} needs two classes{also}. Make two with `positive`.")
    first = {s: planned["selections"][f"{analysis.features[0]}/{s}"] for s in protocol.selectors}
    selectors = {
        label: selection["selector"]["settings"]
        | (protocol.full_selectors.get(label, {}) if protocol.full else {})
        for label, selection in first.items()
    }
    models = {label: [*first.values()][-1]["models"][label] for label in protocol.models}
    counts = about.counts.format(**settings, **selectors)
    counts += f"; all repeated on {settings['shuffles']} shuffles of the outcomes"
    published: Planned = {
        "name": name,
        "settings": settings,
        "selectors": selectors,
        "models": models,
        "data": _data(settings, people, paths),
        "metrics": [m for m in about.metrics if m != "r2" or task == "event"],
        "counts": counts,
        "section": f"The protocol of {about.citation}",
        "methods": f"Following {about.citation}, {about.methods} ({counts}). That protocol scores "
        "rows that informed it, so its shuffled twin and the nested estimate stand beside it.",
    }
    event = roster["event"] and roster["event"]["words"]
    published["data"]["sides"] = side_names(roster["outcome"], roster["classes"], event)
    controls = getattr(protocol, "controls", None)
    published["data"]["controls"] = sorted(people.where(controls)) if controls else []
    published["shards"] = {
        features: _shards(published, planned["selections"][f"{features}/none"], shards)
        for features in analysis.features
    }
    traits = {key for key, value in settings.items() if value}
    traits |= {key for key in ("event", "external", "covariates", "subgroups") if roster[key]}
    used = [sets[part] for part in analysis.feature_sets if part in sets]
    traits |= {m for each in used for m in located[each["input"]].measures}
    published["data"]["quality"] = sorted({f"qc/scans/{each['input']}.tsv" for each in used})
    published |= _exhibits(name, traits, analysis.features, sets)
    published["exhibits"] += [
        {"file": f"figures/published/templates.{each['input']}.png", "caption": TEMPLATES}
        for each in used
        if each["kind"] == "resemblance"
    ]
    return published


def _data(settings: Planned, people: Participants, paths: Paths) -> Planned:
    """What the protocol's tables read beside the design."""
    numeric = [settings.get("baseline"), *(s["column"] for s in settings.get("scores", []))]
    columns: Planned = {}
    for column in filter(None, numeric):
        columns |= term_values({"column": column, "levels": None, "input": None}, people)
    adjust = [describe_term(Term(column=name), people, {}) for name in settings.get("adjust", [])]
    for term in adjust:
        columns |= term_values(term, people)
    if scanner := settings.get("scanner"):
        columns[scanner] = people.levels(scanner)
    files = {role: stamp(paths.existing(f)) for role, f in (settings.get("authors") or {}).items()}
    for role, file in files.items():
        if not AUTHORS[role] <= read_arrays(Path(file["path"])).keys():
            raise StudyError(f"{file['path']}: is not the authors' {role} file. Correct the path.")
    return {"columns": columns, "adjust": adjust, "authors": files}


def _exhibits(
    name: str, traits: set[str], features: list[str], sets: dict[str, Planned]
) -> Planned:
    """`tables` by name, with a caption unless they only feed a figure; `figures` by file; and
    both in the report's order as `exhibits`."""
    tables: dict[str, str | None] = {"regions": None}
    figures, exhibits = {}, []
    has_regions = {
        joined: any(sets[p]["kind"] not in WITHOUT_REGIONS for p in joined.split("+") if p in sets)
        for joined in features
    }
    for exhibit in COMMON + paper(name).exhibits:
        needs = set(exhibit.needs) - traits
        fitting = [f for f in features if needs <= ({"regions"} if has_regions[f] else set())]
        if not fitting:
            continue
        if not exhibit.data:
            tables[exhibit.name] = exhibit.caption
            file = f"tables/published/{exhibit.name}.tsv"
            exhibits.append({"file": file, "caption": exhibit.caption})
            continue
        tables.setdefault(exhibit.data, None)
        is_shared = exhibit in COMMON or len(features) == 1
        for joined in [None] if is_shared else fitting:
            stem = f"{exhibit.name}.{joined}" if joined else exhibit.name
            figures[stem] = {"figure": exhibit.name, "features": joined}
            caption = f"{joined}. " * bool(joined) + exhibit.caption
            caption += f" Data: tables/published/{exhibit.data}.tsv."
            exhibits.append({"file": f"figures/published/{stem}.png", "caption": caption})
    return {"tables": tables, "figures": figures, "exhibits": exhibits}


def _shards(published: Planned, size: Planned, chosen: Shards) -> dict[str, Planned]:
    """For each range of draws its `seconds`, and the ranges of `runs` that have their own jobs."""
    settings, shape = published["settings"], (size["rows"], size["width"])
    each = costs.draw_seconds(published, *shape)
    spans = costs.ranges(1 + settings["shuffles"], chosen.size or costs.shard_size(2 * each))
    shards: Planned = {s: {"seconds": each * len(span_range(s)), "runs": []} for s in spans}
    if genetic := published["selectors"].get("genetic"):
        runs = chosen.runs or costs.shard_size(2 * each / genetic["runs"])
        for shard in shards.values() if runs < genetic["runs"] else ():
            shard["runs"] = costs.ranges(genetic["runs"], runs)
    if bootstraps := settings.get("bootstraps"):
        one = costs.vote_seconds(*shape)
        shards[spans[0]]["runs"] = costs.ranges(
            bootstraps, chosen.runs or costs.shard_size(4 * one)
        )
        shards[spans[0]]["seconds"] += one * bootstraps
    return shards
