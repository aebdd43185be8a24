"""A final model with all that applying it needs, and its use on new people."""

from dataclasses import replace
from typing import Any

import numpy as np

from scan2marker.errors import StudyError, some
from scan2marker.evaluation.design import Design, encode_terms, term_names
from scan2marker.evaluation.fitting import distances
from scan2marker.evaluation.pipeline import People, apply_head, apply_inputs
from scan2marker.evaluation.predictors import Part, Predictors
from scan2marker.evaluation.preparation import MAX_MISSING
from scan2marker.evaluation.tables import readable
from scan2marker.features.connectomes import edge_names
from scan2marker.features.feature_set import FeatureSet
from scan2marker.io.names import fold
from scan2marker.io.results import Row
from scan2marker.learning.problem import State

# A row is flagged beyond this many times the distance of the farthest training row.
FAR = 1.5
EXTREME_Z = 8


def describe_model(
    design: Design, predictors: Predictors, state: State, inputs: dict[str, Any]
) -> dict[str, Any]:
    """The `recipe` and `pipeline` of a model file. `inputs` has each input's kind and settings."""
    sets = [
        {"name": source.name, "kind": source.kind, "regions": source.regions, "graph": part.graph}
        | {"columns": None if source.kind == "edges" else source.columns}
        | {"rows": "scan" if source.labels is None else "lesion"}
        for part in predictors.parts
        for source in [part.source]
    ]
    trained = [] if design.site is None else design.site[design.training].tolist()
    names = state["inputs"]["names"] + term_names(design.terms["covariates"])
    return {
        "recipe": {
            "inputs": inputs,
            "sets": sets,
            **design.terms,
            "sites": [name if code in trained else None for code, name in enumerate(design.sites)],
        },
        "pipeline": state | {"inputs": state["inputs"] | {"names": names}},
    }


def predict(model: dict[str, Any], sets: list[FeatureSet], rows: dict[str, Row]) -> list[Row]:
    """Score each row by itself, and say how it is unlike the training data."""
    recipe, inputs = model["recipe"], model["pipeline"]["inputs"]
    columns = inputs["columns"].astype(int)
    inputs["preparation"]["usable"] = inputs["preparation"]["usable"].astype(bool)
    parts = [as_trained(model, place, source) for place, source in enumerate(sets)]
    predictors = Predictors(parts, list(rows), [row["participant"] for row in rows.values()])
    terms = [row["terms"] for row in rows.values()]
    sites = [name and fold(name) for name in recipe["sites"]]
    site = np.array(
        [sites.index(s) if (s := fold(r["site"] or "")) in sites else -1 for r in rows.values()]
    )
    people = People(
        predictors.take(np.arange(len(rows)), columns),
        encode_terms(recipe["covariates"], terms),
        encode_terms(recipe["confounds"], terms),
        site if sites else None,
    )
    gaps = np.isnan(people.features[:, inputs["preparation"]["usable"]])
    prepared = apply_inputs(inputs, people)
    results = readable(apply_head(model["pipeline"]["head"], prepared), model["outcome"]["classes"])
    table = []
    for index, (name, row) in enumerate(rows.items()):
        flags = _unusual(prepared.x[index], inputs)
        if gaps[index].sum() > MAX_MISSING * gaps.shape[1]:
            flags.append(f"{gaps[index].mean():.0%} of the model's features are missing")
        if sites and site[index] < 0:
            flags.append("its site is new to the model, and is not harmonised")
        flags += [
            f"{term['column']} is missing or new to the model, and was imputed"
            for term in recipe["covariates"] + recipe["confounds"]
            if np.isnan(encode_terms([term], [row["terms"]])).any()
        ]
        about = {"participant_id": row["participant"], "flags": "; ".join(flags) or "none"}
        if lesion := name.removeprefix(row["participant"])[1:]:
            about["lesion"] = lesion
        table.append(about | {key: cells[index] for key, cells in results.items()})
    return table


def _unusual(x: np.ndarray, inputs: State) -> list[str]:
    farthest = inputs["farthest"]
    if len(x) and distances(x[np.newaxis])[0] > FAR * farthest:
        return ["far from all training rows; check units and preprocessing"]
    # Among many features a few extreme values are usual, so they count only in a small model.
    extreme = inputs["names"][np.abs(x) > EXTREME_Z] if len(x) <= 100 else []
    return (
        [f"over {EXTREME_Z} SD from the training mean: {some(extreme, 3)}"] if len(extreme) else []
    )


def as_trained(model: dict[str, Any], place: int, source: FeatureSet) -> Part:
    """The model's set at this place, with columns matched by name. Unused ones may be absent."""
    sets = model["recipe"]["sets"][: place + 1]
    *earlier, names = (each["columns"] or edge_names(each["regions"]) for each in sets)
    trained, regions = sets[-1], sets[-1]["regions"]
    used = model["pipeline"]["inputs"]["columns"].astype(int) - sum(map(len, earlier))
    if source.regions and set(map(fold, source.regions)) != set(map(fold, regions)):
        odd = sorted(set(source.regions) ^ set(regions))
        raise StudyError(
            f"{source.name} has {len(source.regions)} regions and the model {len(regions)}; they "
            f"differ in {some(odd)}. Use the model's atlas, and name the regions as it does."
        )
    if (source.labels is None) != (trained["rows"] == "scan"):
        raise StudyError(
            f"{source.name}: the model takes a row for each {trained['rows']}. Set `rows`."
        )
    index_of = {fold(name): index for index, name in enumerate(source.columns)}
    if trained["kind"] == "edges":
        index_of = {"--".join(k.split("--")[::-1]): v for k, v in index_of.items()} | index_of
    exact = {name: index for index, name in enumerate(source.columns)}
    order = np.array([exact.get(name, index_of.get(fold(name), -1)) for name in names])
    if absent := [names[c] for c in np.intersect1d(np.flatnonzero(order < 0), used)]:
        raise StudyError(f"{source.name} lacks features of the model: {some(absent)}. Add them.")
    values = source.values[:, order]
    aligned = replace(source, columns=names, values=values, regions=regions, ends=None)
    return Part(aligned, trained["graph"])
