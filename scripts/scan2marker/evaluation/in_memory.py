"""The workflow's validation on arrays, in one process: for simulations and notebooks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from scan2marker.evaluation.design import Design
from scan2marker.evaluation.estimates import Scored
from scan2marker.evaluation.fitting import Fitter, Models
from scan2marker.evaluation.predictors import Part, Predictors
from scan2marker.evaluation.selecting import select_split
from scan2marker.evaluation.shards import by_repeat
from scan2marker.evaluation.splits import Unit, shard_units, with_inner
from scan2marker.features.feature_set import FeatureSet
from scan2marker.learning.problem import State
from scan2marker.selection.base import Selector


def plain_design(y: np.ndarray, classes: int = 2, **roles: Any) -> Design:
    """`y` has class codes, or with 0 `classes` numbers. `roles` are further fields of Design."""
    ids, none = [str(row) for row in range(len(y))], np.empty((len(y), 0))
    defaults: dict[str, Any] = {"groups": np.arange(len(y)), "cohort": np.zeros(len(y), dtype=int)}
    defaults |= {"covariates": none, "confounds": none}
    if "site" in roles:
        roles["sites"] = [str(code) for code in range(roles["site"].max() + 1)]
    names = [str(code) for code in range(classes)]
    return Design(ids, ids, np.asarray(y, dtype=np.float64), names, **defaults | roles)


@dataclass
class Validated:
    scored: dict[str, Scored]
    """Each model's results, for `estimates.estimates`."""
    states: dict[str, State]
    """The final built-in models."""
    selections: Mapping[str, Any] | None
    """By the name of the split, without permutations."""


def run_pipelines(
    design: Design,
    predictors: Predictors,
    selector: Selector | None,
    models: Models,
    repeats: int,
    permutations: int,
) -> Validated:
    """What the jobs of one feature set and selector do."""

    def run(block: str, count: int) -> tuple[Fitter, dict[str, dict[str, Any]]]:
        units = list(shard_units(design, f"{block}/0-{count - 1}"))
        ready = _with_selections(design, predictors, selector, units)
        return ready, ready.run(units, models)

    ready, folds = run("folds", 1 + repeats * design.folds)
    nulls = [run(f"permutations{r + 1}", permutations)[1] for r in range(repeats) if permutations]
    scored = {
        name: Scored(
            by_repeat(design, done["results"]), [n[name]["results"] for n in nulls], done["merits"]
        )
        for name, done in folds.items()
    }
    states = {name: done["state"] for name, done in folds.items() if "state" in done}
    return Validated(scored, states, ready.selections)


def validate(
    design: Design,
    x: np.ndarray,
    selector: Selector | None,
    models: Sequence[str],
    repeats: int = 5,
    permutations: int = 0,
) -> dict[str, Scored]:
    """The same on an array, for models with their default settings."""
    named = {name: {"name": name, "settings": {}} for name in models}
    return run_pipelines(design, _plain(design, x), selector, named, repeats, permutations).scored


def fitter(design: Design, x: np.ndarray, selector: Selector | None, units: list[Unit]) -> Fitter:
    """With the selections of these units made."""
    return _with_selections(design, _plain(design, x), selector, units)


def _plain(design: Design, x: np.ndarray) -> Predictors:
    table = FeatureSet("x", "table", design.ids, [str(c) for c in range(x.shape[1])], x)
    return Predictors([Part(table)], design.ids, design.participants)


def _with_selections(
    design: Design, predictors: Predictors, selector: Selector | None, units: list[Unit]
) -> Fitter:
    if selector is None:
        return Fitter(design, predictors, None)
    splits = with_inner(iter(units))
    chosen = {split.name: select_split(design, predictors, split, selector) for split in splits}
    return Fitter(design, predictors, chosen)
