"""Fitting and scoring models on the splits of a shard. They share each split's selection."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from scan2marker.evaluation.calibration import fit_calibration
from scan2marker.evaluation.design import Design
from scan2marker.evaluation.metrics import Cohort, headline, measure
from scan2marker.evaluation.pipeline import (
    Prepared,
    apply_head,
    apply_inputs,
    fit_head,
    fit_inputs,
    fit_leak,
    known_terms,
    people_of,
    read_output,
)
from scan2marker.evaluation.predictors import Predictors
from scan2marker.evaluation.preparation import columns_with_gaps
from scan2marker.evaluation.splits import Split, Unit
from scan2marker.learning.problem import State

Models = Mapping[str, dict[str, Any]]
Results = dict[str, np.ndarray]


class Fitter:
    def __init__(
        self, design: Design, predictors: Predictors, selections: Mapping[str, Any] | None
    ) -> None:
        """`selections` are by the split's name; without any, all columns are used."""
        self.design, self.predictors, self.selections = design, predictors, selections

    def run(self, units: Iterable[Unit], models: Models) -> dict[str, dict[str, Any]]:
        """For each model its `results`, as units by rows with NaN where a row was not scored; its
        `merits` in each unit's inner splits; and the `state` of any final model."""
        listed = list(units)
        done: dict[str, dict[str, Any]] = {
            label: {"results": {}, "merits": np.full(len(listed), np.nan)} for label in models
        }
        for index, split in ((i, s) for i, unit in enumerate(listed) for s in unit if len(s.fit)):
            for label, (state, results) in self.fit(split, models).items():
                done[label]["merits"][index] = state["head"].pop("merit", np.nan)
                stored = done[label]["results"]
                for key, values in results.items():
                    if key not in stored:
                        shape = (len(listed), len(self.design.y), *values.shape[1:])
                        stored[key] = np.full(shape, np.nan)
                    stored[key][index, split.score] = values
                if split.name == "final" and models[label]["name"] != "custom":
                    done[label]["state"] = state
        return done

    def fit(self, split: Split, models: Models) -> dict[str, tuple[State, Results]]:
        design, columns = self.design, np.arange(self.predictors.width)
        if self.selections is not None:
            columns = np.asarray(self.selections[split.name]["columns"], dtype=np.int64)
        scored = people_of(design, self.predictors, split, split.score, columns)
        is_kept = split.name == "final"
        fill = columns_with_gaps(scored.features) | is_kept
        inputs, problem = fit_inputs(design, self.predictors, split, columns, fill)
        heads = {label: fit_head(design, split, problem, model) for label, model in models.items()}
        if is_kept:
            inputs |= {"columns": columns, "farthest": distances(problem.x).max()}
            inputs["names"] = self.predictors.taken_names(columns)
        prepared = apply_inputs(inputs, scored)
        del problem, scored
        # Without confounds, inner splits give only probabilities, and cost more than the outer fit.
        wanted = {
            label: head
            for label, head in heads.items()
            if design.confounds.size or models[label].get("is_calibrated", True)
        }
        if split.inner and wanted:
            self._use_inner_splits(split, models, inputs, wanted)
        return {
            label: ({"inputs": inputs, "head": head}, apply_head(head, prepared))
            for label, head in heads.items()
        }

    def _use_inner_splits(
        self, split: Split, models: Models, inputs: State, heads: dict[str, State]
    ) -> None:
        """The inner models take the outer one's hyperparameters, so that scores share a scale."""
        design, rows = self.design, split.fit
        tuned = {
            label: models[label] | {"settings": head["model"]["chosen"]}
            for label, head in heads.items()
            if "model" in head
        }
        inner = self.run([list(split.inner)], tuned) if tuned else {}
        folds = sum(number * np.isin(rows, each.score) for number, each in enumerate(split.inner))
        key = "score" if design.classes else "predicted"
        terms = known_terms(inputs, design.covariates[rows], design.confounds[rows])
        for label, head in heads.items():
            if label not in inner:
                results = apply_head(head, Prepared(np.empty((len(rows), 0)), terms))
            else:
                results = {k: values[0, rows] for k, values in inner[label]["results"].items()}
                if confounds := design.confounds.shape[1]:
                    head["leak"] = fit_leak(results[key], terms, confounds)
                    results = read_output(head, results[key], terms)
            values = measure(
                Cohort(design, rows), {key: results[key]}, np.asarray(folds), np.ones(len(rows))
            )
            head["merit"] = float(values[headline(design)])
            if design.truth is None:
                continue
            rule = None if design.classes else design.cutoff_rule
            head |= fit_calibration(results["score"], design.truth[rows], rule)
            if rule and label not in inner and np.nanmean(design.truth[rows]) <= 0.5:
                # A constant score foretells the commoner side.
                head["cutoff"] += 1


def distances(x: np.ndarray) -> np.ndarray:
    """Each standardised row's root mean square: how far it is from the training rows' centre."""
    return np.sqrt(np.einsum("ij,ij->i", x, x) / max(x.shape[1], 1))
