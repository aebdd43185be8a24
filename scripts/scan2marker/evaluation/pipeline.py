"""A fitted pipeline as plain arrays, and the one way to apply it: in folds, to external cohorts,
and in `predict`. Its order is impute, harmonise, confounds, select, add covariates, scale, model.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from scan2marker.evaluation.calibration import probabilities
from scan2marker.evaluation.design import Design, is_learnable
from scan2marker.evaluation.predictors import Predictors
from scan2marker.evaluation.preparation import (
    apply_preparation,
    filled,
    fit_preparation,
    for_columns,
    medians,
)
from scan2marker.evaluation.splits import Split, seed_of
from scan2marker.learning.problem import Problem, State
from scan2marker.learning.scaling import standardise
from scan2marker.models.registry import apply_model, fit_model


@dataclass
class People:
    """Rows to score, with their selected features as they were measured."""

    features: np.ndarray
    covariates: np.ndarray
    confounds: np.ndarray
    site: np.ndarray | None


@dataclass
class Prepared:
    x: np.ndarray
    """The model's standardised inputs."""
    terms: np.ndarray
    """Ones, the covariates and the confounds, with no gaps."""


def people_of(
    design: Design, predictors: Predictors, split: Split, rows: np.ndarray, columns: np.ndarray
) -> People:
    features = predictors.take(rows if split.scans is None else split.scans[rows], columns)
    site = None if design.site is None else design.site[rows]
    return People(features, design.covariates[rows], design.confounds[rows], site)


def fit_inputs(
    design: Design, predictors: Predictors, split: Split, columns: np.ndarray, fill: np.ndarray
) -> tuple[State, Problem]:
    """All steps before the model, and the training rows as they leave them."""
    rows = split.fit
    # ComBat borrows strength from all features, so it must see those that selection saw.
    is_wider = design.site is not None and not any(part.graph for part in predictors.parts)
    people = people_of(
        design, predictors, split, rows, np.arange(predictors.width) if is_wider else columns
    )
    if is_wider:
        fill = np.isin(np.arange(predictors.width), columns[fill])
    x = people.features
    preparation = fit_preparation(x, people.site, len(design.sites), people.confounds, fill)
    if is_wider and len(columns) < predictors.width:
        preparation, x = for_columns(preparation, columns), x[:, columns]
    state: State = {"preparation": preparation, "covariate_medians": medians(people.covariates)}
    x = _with_covariates(state, x, people.covariates)
    state["centre"], state["gain"] = standardise(x)
    y, groups, seed = design.y[rows], design.groups[rows], seed_of(design, f"{split.name}/model")
    return state, Problem(np.ascontiguousarray(x), y, len(design.classes), groups, seed)


def apply_inputs(state: State, people: People) -> Prepared:
    """`people.features` is used up."""
    apply_preparation(state["preparation"], people.features, people.site, people.confounds)
    x = _with_covariates(state, people.features, people.covariates)
    x -= state["centre"]
    x *= state["gain"]
    return Prepared(x, known_terms(state, people.covariates, people.confounds))


def known_terms(state: State, covariates: np.ndarray, confounds: np.ndarray) -> np.ndarray:
    confounds = filled(confounds, state["preparation"].get("confound_medians", 0.0))
    return np.hstack([_with_covariates(state, np.ones((len(confounds), 1)), covariates), confounds])


def fit_leak(output: np.ndarray, terms: np.ndarray, confounds: int) -> np.ndarray:
    """Weights on the terms for the part of held-out outputs that follows the confounds alone.

    In sparse features, one outlier sets both a confound's slope and whether the feature is
    selected, so that even a linear model's output comes to follow the confound. Only rows that
    the model never saw show this. What the covariates explain is left to them.
    """
    scale = np.maximum(np.linalg.norm(terms, axis=0), 1e-300)
    allowed, own = np.hsplit(terms / scale, [-confounds])
    explained = np.linalg.lstsq(allowed, own)[0]
    unique = own - allowed @ explained
    slopes = np.linalg.solve(unique.T @ unique + 1e-12 * np.eye(confounds), unique.T @ output)
    return (np.concatenate([-explained @ slopes, slopes]).T / scale).T


def fit_head(design: Design, split: Split, problem: Problem, model: dict[str, Any]) -> State:
    """The model, or the base rate where there is nothing to learn from."""
    head: State = {"classes": problem.classes, "direction": _direction(design, split.fit)}
    if problem.x.any() and is_learnable(design, split.fit):
        return head | {"model": fit_model(model["name"], model["settings"], problem)}
    if not problem.classes:
        return head | {"constant": np.array(problem.y.mean())}
    shares = np.bincount(problem.y.astype(int), minlength=problem.classes) / len(problem.y)
    return head | {"constant": np.array(shares[1] - 0.5) if problem.classes == 2 else shares}


def apply_head(head: State, rows: Prepared) -> dict[str, np.ndarray]:
    """`score` and `predicted`; once calibrated, `probability` and any `predicted_event` too."""
    if "model" in head:
        output = apply_model(head["model"], rows.x)
    else:
        output = np.zeros((len(rows.x), *np.shape(head["constant"]))) + head["constant"]
    return read_output(head, output, rows.terms)


def read_output(head: State, output: np.ndarray, terms: np.ndarray) -> dict[str, np.ndarray]:
    if "leak" in head:
        output = output - terms @ head["leak"]
    results = {"score": output * head["direction"], "predicted": output}
    if head["classes"]:
        results["predicted"] = (output > 0 if output.ndim == 1 else output.argmax(axis=1)) * 1.0
    if "sigmoid" in head:
        results["probability"] = probabilities(head["sigmoid"], results["score"])
    if "cutoff" in head:
        results["predicted_event"] = (results["score"] >= head["cutoff"]) * 1.0
    return results


def _with_covariates(state: State, x: np.ndarray, covariates: np.ndarray) -> np.ndarray:
    if not covariates.shape[1]:
        return x
    return np.hstack([x, filled(covariates, state["covariate_medians"])])


def _direction(design: Design, rows: np.ndarray) -> int:
    """-1 where the event goes with a low outcome, so that a high score always means the event."""
    if design.event is None:
        return 1
    with_event, without = (design.y[rows[design.event[rows] == value]] for value in (1, 0))
    return -1 if len(with_event) and len(without) and with_event.mean() < without.mean() else 1
