"""One analysis of a study file, run on arrays or DataFrames."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic import ValidationError

from scan2marker import __version__
from scan2marker.errors import StudyError
from scan2marker.evaluation.cautions import cautions
from scan2marker.evaluation.design import Design
from scan2marker.evaluation.enrolment import enrol
from scan2marker.evaluation.in_memory import run_pipelines
from scan2marker.evaluation.metrics import headline
from scan2marker.evaluation.predictors import Part, Predictors
from scan2marker.evaluation.saved import describe_model
from scan2marker.evaluation.stability import summarise_selections
from scan2marker.evaluation.tables import COLUMNS, Pipeline, result_tables
from scan2marker.features.duplicates import identical_rows, similar_connectomes
from scan2marker.features.feature_set import FeatureSet
from scan2marker.io.names import fold
from scan2marker.io.results import Row
from scan2marker.io.saved_analysis import PIPELINE
from scan2marker.notebook.frames import LABELLED, feature_set, paired, participants
from scan2marker.notebook.model import Model
from scan2marker.selection.registry import make_selector
from scan2marker.study.analysis import Analysis
from scan2marker.study.files import Paths
from scan2marker.study.loader import faults_in
from scan2marker.study.roster import draw_roster
from scan2marker.workflow.analyses import selections_of
from scan2marker.workflow.methods import labelled, unfit_methods

TABLE_INPUT = {"kind": "table", "settings": {}}


@dataclass(repr=False)
class Result:
    """The tables of an analysis, with the columns of their files."""

    performance: pd.DataFrame
    predictions: pd.DataFrame
    selection: pd.DataFrame
    tables: dict[str, pd.DataFrame]
    """The others, such as `best`, `comparisons`, `roc`, `stability` and `left_out`."""
    models: dict[tuple[str, str], Model]
    """The final models, by selector and model."""
    warnings: list[str]
    metric: str
    """The headline metric."""

    def __repr__(self) -> str:
        rows = self.performance[self.performance["metric"] == self.metric]
        shown = rows.drop(columns=["protocol", "role"]).dropna(axis=1, how="all")
        text = shown.to_string(index=False, float_format="{:.3f}".format, na_rep="")
        return "\n".join([text, *(f"Warning: {warning}" for warning in self.warnings)])


def validate(X: Any, y: Any, *, positive: Any = None, seed: int = 1, **settings: Any) -> Result:
    """Nested validation of every selector with every model, as the workflow does it.

    X has a row a scan and a column a feature, with NaN for what is missing. y is the outcome, or a
    DataFrame in which the settings name columns. The settings are the keys of an analysis in a
    study file, such as `selectors`, `models`, `outcome`, `covariates` and `validation`. `positive`
    is the positive class; of 0 and 1, or False and True, it is the second unless given.
    """
    if any(isinstance(data, LABELLED) and not data.index.is_unique for data in (X, y)):
        raise StudyError(
            "the index has repeats. If it names people, make it a column of y and name that as "
            "`group`, so that a person's rows stay together. Otherwise reset it."
        )
    frame, table = paired(X, y, "y")
    if len(table.columns) == 1 and not isinstance(y, pd.DataFrame):
        table.columns = [str(getattr(y, "name", None) or "y")]
    analysis = _analysis(table, positive, settings)
    roles = set(map(fold, analysis.role_columns()))
    source = feature_set(frame.loc[:, [fold(name) not in roles for name in frame.columns]])
    if not source.columns:
        raise StudyError("X has no column but those that the settings name. Add the features.")
    roster = draw_roster(analysis, participants(table, "y"), {}, "")
    if unfit := unfit_methods(analysis, roster["classes"]):
        raise StudyError(*unfit)
    for name, row in roster["rows"].items():
        row["participant"] = name
    design, rows, left_out = enrol(roster, [source], _duplicates(source, roster["rows"]), seed)

    predictors = Predictors([Part(source)], design.ids, design.participants)
    pipelines, selections, finals = _run(analysis, design, predictors)
    tables = {
        name.removeprefix("tables/"): pd.DataFrame(found, columns=COLUMNS[name])
        for name, found in result_tables(design, pipelines).items()
    }
    summaries = {
        label: summarise_selections(each, predictors) for label, each in selections.items()
    }
    selection = [{"selector": s} | row for s, (found, _) in summaries.items() for row in found]
    tables["stability"] = pd.DataFrame({"selector": s} | row for s, (_, row) in summaries.items())
    tables["left_out"] = pd.DataFrame(list(left_out.items()), columns=["participant_id", "reason"])
    performance = tables.pop("performance")
    models = {
        (about["selector"], about["model"]): _model(about, described, roster, performance)
        for about, state in finals
        for described in [describe_model(design, predictors, state, {"X": TABLE_INPUT})]
    }
    warnings = cautions(design, rows, [source], {})
    if left_out:
        warnings.append(f'{len(left_out)} rows are left out; tables["left_out"] says why.')
    return Result(
        performance,
        tables.pop("predictions").dropna(axis=1, how="all"),
        pd.DataFrame(selection, columns=["selector", "feature", "frequency", "final"]),
        tables,
        models,
        warnings,
        headline(design),
    )


def _analysis(table: pd.DataFrame, positive: Any, settings: dict[str, Any]) -> Analysis:
    if unusable := sorted(settings.keys() & {"features", "published", "describe"}):
        raise StudyError(f"`{unusable[0]}` needs the workflow. Remove it, or write a study file.")
    if "outcome" not in settings and len(table.columns) > 1:
        raise StudyError("y has several columns. Name the one to predict as `outcome`.")
    block = {"features": "X", "outcome": table.columns[0]} | _as_written(settings)
    if isinstance(column := block["outcome"], str):
        block["outcome"] = {"column": column}
        if positive is None and column in table and set(table[column].dropna()) == {0, 1}:
            positive = table[column].dropna().max()
    if positive is not None and isinstance(block["outcome"], dict):
        block["outcome"]["positive"] = _as_written(positive)
    try:
        return Analysis.model_validate(block)
    except ValidationError as error:
        raise StudyError(*faults_in(block, error)) from None


def _as_written(value: Any) -> Any:
    """As a study file would hold it, in which every value is text."""
    if isinstance(value, Mapping):
        return {str(key): _as_written(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_as_written, value))
    if value is None or np.isscalar(value):
        return value if value is None else str(value)
    raise StudyError(
        f"a setting holds an object of type {type(value).__name__}. Name a column of the DataFrame "
        'y, and write a method as "lasso" or {"lasso": {"folds": 5}}.'
    )


def _duplicates(source: FeatureSet, rows: Mapping[str, Row]) -> list[Row]:
    is_edges = source.ends is not None and source.ends.min() >= 0
    found = (similar_connectomes if is_edges else identical_rows)(source.values)
    pairs = [(source.participants[a], source.participants[b]) for a, b, _ in found]
    return [
        {"participant_a": a, "participant_b": b}
        for a, b in pairs
        if a in rows and b in rows and rows[a]["group"] != rows[b]["group"]
    ]


def _run(
    analysis: Analysis, design: Design, predictors: Predictors
) -> tuple[list[Pipeline], dict[str, Any], list[tuple[Row, Any]]]:
    """The pipelines with their baselines, each selector's selections, and the final models."""
    paths, validation = Paths(Path.cwd()), analysis.validation
    repeats = 1 if validation.leave_out else validation.repeats
    methods = labelled(analysis.selectors, paths), labelled(analysis.models, paths)
    pipelines, selections, finals = [], {}, []
    for each in selections_of(analysis, *methods):
        features, label, about = each["features"], each["label"], each["selector"]
        done = run_pipelines(
            design.for_features(features),
            predictors if each["parts"] else Predictors([], design.ids, design.participants),
            None if label == "none" else make_selector(about["name"], about["settings"]),
            each["models"],
            repeats,
            validation.permutations if each["asked"] else 0,
        )
        if done.selections:
            selections[label] = done.selections
        for model, scored in done.scored.items():
            pipelines.append(Pipeline(features, label, model, model not in each["asked"], scored))
            if model in each["asked"] and model in done.states:
                holds = {"holds_training_rows": each["models"][model]["keeps_rows"]}
                sizes = {
                    "selector_settings": about["settings"],
                    "training_rows": len(design.training),
                }
                finals.append((pipelines[-1].key | holds | sizes, done.states[model]))
    return pipelines, selections, finals


def _model(about: Row, described: dict[str, Any], roster: Row, performance: pd.DataFrame) -> Model:
    key = list(PIPELINE)
    own = performance[(performance[key] == [about[name] for name in key]).all(axis=1)]
    described["recipe"] |= {"id": "participant_id", "site": roster["site"]}
    inputs = described["pipeline"]["inputs"]
    inputs["names"] = np.array(inputs["names"], dtype=object)
    return Model(
        described
        | {
            "about": {"scan2marker": __version__} | about,
            "outcome": {name: roster[name] for name in ("outcome", "classes", "event")},
            "validation": own.drop(columns=[*key, "role"]).to_dict("records"),
        }
    )
