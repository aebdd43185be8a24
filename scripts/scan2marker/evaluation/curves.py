"""The tables behind the ROC, calibration and decision curves, for two classes or an event."""

import numpy as np

from scan2marker.evaluation.estimates import Scored, View
from scan2marker.evaluation.intervals import wilson_interval
from scan2marker.io.results import Row

RATES = np.linspace(0, 1, 201)
THRESHOLDS = np.arange(1, 100) / 100


def roc_curve(view: View, scored: Scored) -> list[Row]:
    """The mean of the folds' curves, so that its area is the reported AUC."""
    cohort, curves = view.cohort, []
    assert cohort.truth is not None
    for results, folds in zip(scored.repeats, view.folds, strict=False):
        score = view.own(results)["score"]
        for fold in np.unique(folds):
            total, pairs = np.zeros(len(RATES)), 0.0
            for site in np.unique(cohort.site):
                weights = cohort.class_weights * (folds == fold) * (cohort.site == site)
                ones, zeros = weights * (cohort.truth == 1), weights * (cohort.truth == 0)
                if weight := ones.sum() * zeros.sum():
                    total, pairs = total + weight * _steps(score, ones, zeros), pairs + weight
            curves += [total / pairs] if pairs else []
    mean = np.mean(curves, axis=0).tolist() if curves else []
    return [
        {"false_positive_rate": rate, "true_positive_rate": hits}
        for rate, hits in zip(RATES.tolist(), mean, strict=False)
    ]


def _steps(score: np.ndarray, ones: np.ndarray, zeros: np.ndarray) -> np.ndarray:
    level = np.unique(-score, return_inverse=True)[1]
    hits, alarms = (np.r_[0, np.bincount(level, w).cumsum()] / w.sum() for w in (ones, zeros))
    return np.interp(RATES + 1e-9, alarms, hits)


def calibration_curve(view: View, scored: Scored) -> list[Row]:
    """Bins of equal size, of the probabilities of all repeats."""
    probability, positive, people = _probabilities(view, scored)
    bins = int(np.clip(people // 15, 2, 10))
    if not people:
        return []
    edges = np.unique(np.quantile(probability, np.linspace(0, 1, bins + 1)[1:-1]))
    bin_of, rows = np.searchsorted(edges, probability), []
    for held in (bin_of == number for number in np.unique(bin_of)):
        observed, count = float(positive[held].mean()), people * held.mean()
        low, high = wilson_interval(observed, count)
        row = {"predicted": probability[held].mean(), "observed": observed, "n": round(count)}
        rows.append(row | {"ci_low": low, "ci_high": high})
    return rows


def decision_curve(view: View, scored: Scored) -> list[Row]:
    """Net benefit (Vickers and Elkin 2006): true positives less false ones, weighed by the odds."""
    probability, positive, people = _probabilities(view, scored)
    rows = []
    for threshold in THRESHOLDS if people else ():
        gain = np.where(positive, 1, -threshold / (1 - threshold))
        benefit = np.mean(gain * (probability >= threshold))
        rows.append({"threshold": threshold, "net_benefit": benefit, "treat_all": gain.mean()})
    return rows


def _probabilities(view: View, scored: Scored) -> tuple[np.ndarray, np.ndarray, int]:
    assert view.cohort.truth is not None
    if "probability" not in scored.repeats[0]:
        return np.empty(0), np.empty(0), 0
    known, repeats = np.isfinite(view.cohort.truth), scored.repeats[: len(view.folds)]
    probability = np.concatenate([view.own(results)["probability"][known] for results in repeats])
    positive = np.tile(view.cohort.truth[known] == 1, len(repeats))
    return probability, positive, view.cohort.people(known)
