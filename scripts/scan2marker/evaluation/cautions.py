"""Reasons to distrust an analysis that show before any model is fitted."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from scan2marker.errors import some
from scan2marker.evaluation.design import Design
from scan2marker.evaluation.predictors import Part, Predictors
from scan2marker.features.feature_set import FeatureSet
from scan2marker.io.results import Row

ALPHA = 0.05
# The share of the outcome's variance that no honest single feature explains.
SUSPICIOUS = 0.9
SITE_REMEDY = "Name it as `site`, or validate with `leave_out`."


def cautions(
    design: Design,
    rows: Mapping[str, Row],
    sets: list[FeatureSet],
    motion: Mapping[str, Mapping[str, float]],
) -> list[str]:
    """`motion` has each motion measure by participant."""
    found, listed = [], list(rows.values())
    nuisances: dict[str, tuple[Sequence[Any], str]] = {}
    if design.site is not None:
        nuisances["Site"] = [r["site"] for r in listed], "Results are therefore given within sites."
    elif "watched_site" in listed[0]:
        nuisances["Site"] = [r["watched_site"] or "" for r in listed], SITE_REMEDY
    confounds = {term["column"].rpartition(".")[2] for term in design.terms["confounds"]}
    for name, values in motion.items():
        remedy = "It is regressed out." if name in confounds else "Name it under `confounds`."
        nuisances[f"Motion ({name})"] = [values.get(p, np.nan) for p in design.participants], remedy
    for source in sets:
        x = Predictors([Part(source)], design.ids, design.participants).stored(design.training)
        missing = np.zeros(len(design.y))
        missing[design.training] = np.isnan(x).mean(axis=1)
        remedy = "Gaps are imputed, so a model can learn from where they are."
        nuisances[f"The share of missing values in {source.name}"] = missing.tolist(), remedy
        if copies := [
            source.columns[c] for c in np.flatnonzero(_explained(design, x) > SUSPICIOUS)
        ]:
            found.append(
                f"In {source.name}, {some(copies)} alone nearly reproduces the outcome. "
                "If it is derived from the outcome, leave it out with `drop`."
            )
    # One row a person, as the tests assume.
    people = design.training[np.unique(design.groups[design.training], return_index=True)[1]]
    for name, (cells, remedy) in nuisances.items():
        values = np.array(cells)[people]
        if (p := association_p(design.y[people], bool(design.classes), values)) < ALPHA:
            by_class = _by_class(design, design.y[people], values)
            found.append(f"{name} alone predicts the outcome (p = {p:.2g}{by_class}). {remedy}")
    if design.site is not None:
        unseen = set(design.site.tolist()) - set(design.site[design.training].tolist())
        found += [
            f"Site {design.sites[s]} has no training rows, and is not harmonised." for s in unseen
        ]
    return found


def association_p(y: np.ndarray, has_classes: bool, values: np.ndarray) -> float:
    """Chi-squared for two categories, and otherwise the F-test of a linear fit."""
    is_text = values.dtype.kind == "U"
    if not is_text:
        y, values = y[np.isfinite(values)], values[np.isfinite(values)]
    if len(np.unique(values)) < 2 or len(np.unique(y)) < 2:
        return 1.0
    from scipy.special import chdtrc, fdtrc  # slow to import, and often not needed

    if is_text and has_classes:
        table = _dummies(y).T @ _dummies(values)
        expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
        freedom = (len(table) - 1) * (len(table.T) - 1)
        return float(chdtrc(freedom, ((table - expected) ** 2 / expected).sum()))
    x, target = (_dummies(values), y) if is_text else (_regressors(y, has_classes), values)
    share = min(float(_fitted_share(x, target[:, np.newaxis] * 1.0)[0]), 1 - 1e-15)
    used, spare = x.shape[1] - 1, len(y) - x.shape[1]
    return float(fdtrc(used, spare, share / (1 - share) * spare / used)) if spare > 0 else 1.0


def _explained(design: Design, x: np.ndarray) -> np.ndarray:
    """The share of each feature's variance that goes with the outcome or the event."""
    rows = design.training
    regressors = [_regressors(design.y[rows], bool(design.classes))]
    if design.event is not None:
        regressors.append(_dummies(np.nan_to_num(design.event[rows])))
    shares = []
    for start in range(0, x.shape[1], 4096):
        block = x[:, start : start + 4096]
        means = np.nansum(block, axis=0) / np.maximum(np.isfinite(block).sum(axis=0), 1)
        block = np.where(np.isnan(block), means, block)
        shares.append(np.max([_fitted_share(each, block) for each in regressors], axis=0))
    return np.concatenate(shares)


def _fitted_share(regressors: np.ndarray, targets: np.ndarray) -> np.ndarray:
    targets = targets - targets[0]
    targets -= targets.mean(axis=0)
    fitted = np.linalg.qr(regressors)[0].T @ targets
    return (fitted**2).sum(axis=0) / np.maximum((targets**2).sum(axis=0), 1e-300)


def _dummies(values: np.ndarray) -> np.ndarray:
    return (values[:, np.newaxis] == np.unique(values)) * 1.0


def _regressors(y: np.ndarray, has_classes: bool) -> np.ndarray:
    return _dummies(y) if has_classes else np.column_stack([np.ones(len(y)), y])


def _by_class(design: Design, y: np.ndarray, values: np.ndarray) -> str:
    if values.dtype.kind == "U" or not design.classes:
        return ""
    means = (f"{np.nanmean(values[y == k]):.2g} in {name}" for k, name in enumerate(design.classes))
    return f"; mean {', '.join(means)}"
