"""Performance measures. Leading axes of the results or the weights are draws, so that a thousand
bootstraps or permutations cost one call.

Ranking metrics are computed within each fold and averaged, because the scores of different folds'
models do not share a scale. The others are pooled over folds. With sites, the ROC AUC compares
only people of one site, R² is of the variance within sites, and the other class metrics weigh
rows so that every site has the same mix of classes: site alone then predicts nothing.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scan2marker.evaluation.design import Design

LOWER_IS_BETTER = ("rmse", "mae", "brier")
Results = Mapping[str, np.ndarray]
Values = dict[str, np.ndarray]


@dataclass(frozen=True)
class Cohort:
    """Some rows of a design, with what was observed."""

    design: Design
    rows: np.ndarray

    @cached_property
    def truth(self) -> np.ndarray | None:
        return None if self.design.truth is None else self.design.truth[self.rows]

    @cached_property
    def site(self) -> np.ndarray:
        return np.zeros_like(self.rows) if self.design.site is None else self.design.site[self.rows]

    @cached_property
    def class_weights(self) -> np.ndarray:
        """0 where the class is unknown, or the row's site has no other."""
        assert self.truth is not None
        known = np.isfinite(self.truth)
        codes, site = self.truth[known].astype(int), self.site[known]
        weights = known * 1.0
        if len(np.unique(site)) > 1:
            counts = np.zeros((site.max() + 1, codes.max() + 1))
            np.add.at(counts, (site, codes), 1)
            counts[(counts > 0).sum(axis=1) < 2] = 0
            expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / max(counts.sum(), 1)
            weights[known] = (expected / np.maximum(counts, 1))[site, codes]
        return weights

    def people(self, chosen: np.ndarray) -> int:
        return len(np.unique(self.design.groups[self.rows[chosen]]))


def headline(design: Design) -> str:
    return "roc_auc" if design.classes else "r2"


def measure(cohort: Cohort, results: Results, folds: np.ndarray, weights: np.ndarray) -> Values:
    """Every metric that the results allow. They, `folds` and `weights` cover the cohort's rows."""
    values: Values = {}
    with np.errstate(invalid="ignore", divide="ignore"):
        if not cohort.design.classes and "predicted" in results:
            values |= _errors(cohort, results["predicted"], weights)
        if cohort.truth is None:
            return values
        weights = weights * cohort.class_weights
        if "score" in results:
            each = [
                _ranking(cohort, p, s, folds, weights) for p, s in _sides(cohort, results["score"])
            ]
            values |= {name: mean_of_known(v[name] for v in each) for name in each[0]}
        decided = results.get("predicted" if cohort.design.classes else "predicted_event")
        if decided is not None:
            values |= _counts(cohort, decided, weights)
        if "probability" in results:
            squares = sum(
                (p - positive) ** 2 for positive, p in _sides(cohort, results["probability"])
            )
            values["brier"] = _mean(np.asarray(squares), weights)
    return values


def mean_of_known(arrays: Iterable[np.ndarray]) -> np.ndarray:
    stacked = np.array(list(arrays))
    with np.errstate(invalid="ignore"):
        return np.nansum(stacked, axis=0) / np.isfinite(stacked).sum(axis=0)


def _sides(cohort: Cohort, values: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The positive class with its values; of more than two classes, each against the rest."""
    assert cohort.truth is not None
    if len(cohort.design.classes) <= 2:
        yield cohort.truth == 1, values
    else:
        yield from ((cohort.truth == k, values[..., k]) for k in range(values.shape[-1]))


def _mean(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return (values * weights).sum(axis=-1) / weights.sum(axis=-1)


def _errors(cohort: Cohort, predicted: np.ndarray, weights: np.ndarray) -> Values:
    y = cohort.design.y[cohort.rows]
    weights, y = weights * np.isfinite(y), np.nan_to_num(y)
    error = predicted - y
    unexplained = total = np.zeros(())
    for site in np.unique(cohort.site):
        own = weights * (cohort.site == site)
        offset = np.nan_to_num(_mean(error, own))[..., None] * (cohort.design.site is not None)
        unexplained = unexplained + (own * (error - offset) ** 2).sum(axis=-1)
        total = total + (own * (y - np.nan_to_num(_mean(y, own))[..., None]) ** 2).sum(axis=-1)
    return {
        "r2": np.where(total > 1e-20, 1 - unexplained / total, np.nan),
        "rmse": np.sqrt(_mean(error**2, weights)),
        "mae": _mean(np.abs(error), weights),
    }


def _ranking(
    cohort: Cohort, positive: np.ndarray, score: np.ndarray, folds: np.ndarray, weights: np.ndarray
) -> Values:
    areas, precisions = [], []
    for fold in np.unique(folds):
        held = folds == fold
        won, pairs, precision = _rank(positive[held], score[..., held], weights[..., held])
        if len(sites := np.unique(cohort.site[held])) > 1:
            masks = [held & (cohort.site == site) for site in sites]
            parts = [_rank(positive[m], score[..., m], weights[..., m]) for m in masks]
            won, pairs, _ = np.sum(parts, axis=0)
        areas.append(won / pairs)
        precisions.append(np.where(pairs > 0, precision, np.nan))
    return {"roc_auc": mean_of_known(areas), "average_precision": mean_of_known(precisions)}


def _rank(positive: np.ndarray, score: np.ndarray, weights: np.ndarray) -> list[np.ndarray]:
    """The weight of rightly ordered pairs, with ties as halves; of all pairs; and the precision."""
    # Draws differ in their scores, in their weights, or in both.
    each = np.arange(len(weights))[:, np.newaxis] if score.ndim == weights.ndim == 2 else ...
    order = np.argsort(-score, axis=-1, kind="stable")
    score, weights = -np.sort(-score, axis=-1), weights[each, order]
    ones = weights * positive[order]
    zeros = weights - ones
    is_first, is_last = np.ones((2, *score.shape), dtype=bool)
    is_first[..., 1:] = is_last[..., :-1] = score[..., 1:] != score[..., :-1]

    def at_or_above(counts: np.ndarray) -> np.ndarray:
        ends = np.where(is_last, counts.cumsum(axis=-1), np.inf)
        return np.minimum.accumulate(ends[..., ::-1], axis=-1)[..., ::-1]

    above = np.maximum.accumulate(np.where(is_first, zeros.cumsum(axis=-1) - zeros, 0), axis=-1)
    hits, false_alarms = at_or_above(ones), at_or_above(zeros)
    pairs = ones.sum(axis=-1) * zeros.sum(axis=-1)
    lost = (ones * (above + false_alarms)).sum(axis=-1) / 2
    return [pairs - lost, pairs, _mean(hits / np.maximum(hits + false_alarms, 1e-300), ones)]


def _counts(cohort: Cohort, decided: np.ndarray, weights: np.ndarray) -> Values:
    assert cohort.truth is not None
    right, codes = decided == cohort.truth, range(max(len(cohort.design.classes), 2))
    recall = [_mean(right, weights * (cohort.truth == k)) for k in codes]
    precision = [_mean(right, weights * (decided == k)) for k in codes]
    f1 = [_mean(right, weights * ((cohort.truth == k) * 1 + (decided == k))) for k in codes]
    values = {"accuracy": _mean(right, weights), "balanced_accuracy": np.mean(recall, axis=0)}
    values["no_information_rate"] = np.max(
        [_mean(cohort.truth == k, weights) for k in codes], axis=0
    )
    if len(codes) > 2:
        return values | {"f1": mean_of_known(f1)}
    values |= {"sensitivity": recall[1], "specificity": recall[0]}
    return values | {"ppv": precision[1], "npv": precision[0], "f1": f1[1]}
