"""An analysis's result tables, from every pipeline's results."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from scan2marker.evaluation import curves
from scan2marker.evaluation.comparisons import best_of, paired_differences
from scan2marker.evaluation.design import BASELINES, Design
from scan2marker.evaluation.estimates import Scored, View, estimates, views
from scan2marker.evaluation.metrics import Results, headline
from scan2marker.io.results import Row
from scan2marker.io.saved_analysis import PIPELINE

KEY = [*PIPELINE, "protocol", "cohort"]
# Guessing the base rate has these values in any sample.
FIXED_BY_GUESSING = ("roc_auc", "balanced_accuracy", "sensitivity", "specificity")
NO_INTERVAL: Row = {"ci_low": None, "ci_high": None}
COLUMNS = {
    "performance": [*KEY, "metric", "value", "ci_low", "ci_high", "p_value", "n", "role"],
    "predictions": [
        *(*KEY, "repeat", "participant_id", "observed", "score", "probability", "predicted"),
        *("fold", "observed_event", "predicted_event", "lesion"),
    ],
    "tables/best": [
        *PIPELINE,
        "metric",
        "pipelines",
        "uncorrected",
        "corrected",
        "ci_low",
        "ci_high",
    ],
    "tables/comparisons": [*KEY, "baseline", "metric", "difference", "ci_low", "ci_high"],
    "tables/roc": [*KEY, "false_positive_rate", "true_positive_rate"],
    "tables/calibration": [*KEY, "predicted", "observed", "ci_low", "ci_high", "n"],
    "tables/decision": [*KEY, "threshold", "net_benefit", "treat_all"],
    "tables/permutations": [*PIPELINE, "metric", "permutation", "value"],
}


@dataclass
class Pipeline:
    features: str
    selector: str
    model: str
    is_baseline: bool
    scored: Scored

    @property
    def key(self) -> Row:
        return {name: getattr(self, name) for name in PIPELINE}


def result_tables(design: Design, pipelines: list[Pipeline]) -> dict[str, list[Row]]:
    tables: dict[str, list[Row]] = defaultdict(list)
    all_views = views(design, len(pipelines[0].scored.repeats))
    for pipeline in pipelines:
        for view in all_views:
            key = pipeline.key | {"protocol": view.protocol, "cohort": view.name}
            for name, rows in _tables_of(pipeline, view, pipelines):
                tables[name] += [key | row for row in rows]
        if pipeline.scored.permuted:
            null = all_views[0].measured(pipeline.scored).null
            tables["tables/permutations"] += [
                pipeline.key | {"metric": headline(design), "permutation": number, "value": value}
                for number, value in enumerate(null[headline(design)].tolist(), start=1)
            ]
    asked = [pipeline for pipeline in pipelines if not pipeline.is_baseline]
    best, row = best_of(all_views[0], [pipeline.scored for pipeline in asked])
    tables["tables/best"] = [asked[best].key | row]
    return tables


def _tables_of(
    pipeline: Pipeline, view: View, pipelines: list[Pipeline]
) -> Iterator[tuple[str, list[Row]]]:
    role = {"role": "baseline" if pipeline.is_baseline else "pipeline"}
    rows = estimates(view, pipeline.scored)
    if pipeline.features == BASELINES[0]:
        rows = [row | NO_INTERVAL if row["metric"] in FIXED_BY_GUESSING else row for row in rows]
    yield "performance", [row | role for row in rows]
    if "/" in view.name:
        return
    design = view.cohort.design
    yield "predictions", list(prediction_rows(view, pipeline.scored))
    if design.truth is not None and len(design.classes) <= 2:
        yield "tables/roc", curves.roc_curve(view, pipeline.scored)
        yield "tables/calibration", curves.calibration_curve(view, pipeline.scored)
        yield "tables/decision", curves.decision_curve(view, pipeline.scored)
    for other in () if pipeline.is_baseline else pipelines:
        is_unselected = other.key == pipeline.key | {"selector": "none", "model": "ridge"}
        if other is not pipeline and (is_unselected or other.features in BASELINES):
            name = "all_features" if is_unselected else other.features.removeprefix("baseline.")
            rows = paired_differences(view, pipeline.scored, other.scored)
            yield "tables/comparisons", [row | {"baseline": name} for row in rows]


def prediction_rows(view: View, scored: Scored) -> Iterator[Row]:
    design, rows = view.cohort.design, view.cohort.rows
    for repeat, (results, folds) in enumerate(zip(scored.repeats, view.folds, strict=False), 1):
        columns = readable(view.own(results), design.classes)
        observed = design.y[rows].tolist()
        columns["observed"] = (
            [design.classes[int(y)] for y in observed] if design.classes else observed
        )
        if design.event is not None:
            columns["observed_event"] = design.event[rows].tolist()
        if view.protocol == "nested":
            columns["fold"] = (folds + 1).tolist()
        for index, row in enumerate(rows):
            owner = design.participants[row]
            lesion = design.ids[row].removeprefix(owner)[1:] or None
            about = {"repeat": repeat, "participant_id": owner, "lesion": lesion}
            yield about | {name: cells[index] for name, cells in columns.items()}


def readable(results: Results, classes: list[str]) -> dict[str, list[Any]]:
    """Results as a table's columns. Of more than two classes, the values are the winner's."""
    winner = np.nan_to_num(results["predicted"]).astype(int)
    columns = {
        name: (values if values.ndim == 1 else values[np.arange(len(winner)), winner]).tolist()
        for name, values in results.items()
    }
    return columns | ({"predicted": [classes[code] for code in winner]} if classes else {})
