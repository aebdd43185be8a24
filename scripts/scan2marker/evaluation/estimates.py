"""A pipeline's metrics in one cohort, with their intervals and permutation p-values."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from scan2marker.evaluation import intervals
from scan2marker.evaluation.design import Design
from scan2marker.evaluation.metrics import (
    LOWER_IS_BETTER,
    Cohort,
    Results,
    Values,
    mean_of_known,
    measure,
)
from scan2marker.evaluation.splits import outer_folds, seed_of
from scan2marker.io.results import Row

BOOTSTRAPS = 1000
TRAINING = "training"
PERMUTED = ("roc_auc", "average_precision", "accuracy", "balanced_accuracy", "r2", "rmse", "mae")


@dataclass(eq=False)
class Scored:
    """A pipeline's results for each repeat, over all rows. External rows are in the first."""

    repeats: list[Results]
    permuted: list[Results] = field(default_factory=list)
    """Likewise, as permutations by rows."""
    merits: np.ndarray = field(default_factory=lambda: np.empty(0))
    """The headline metric within the training rows of the final model, then of each fold."""


@dataclass
class Measured:
    """Each metric of a pipeline in one view."""

    values: Values
    draws: Values
    """What intervals come from: each fold's value, or externally each bootstrap's."""
    null: Values
    """Each permutation's value."""


@dataclass
class View:
    """A cohort or a subgroup of it, under one protocol."""

    protocol: str
    name: str
    cohort: Cohort
    folds: list[np.ndarray]
    """For each repeat, the fold of each of its rows."""
    _measured: dict[Scored, Measured] = field(default_factory=dict)

    @cached_property
    def bootstraps(self) -> np.ndarray:
        design = self.cohort.design
        seed = seed_of(design, f"bootstrap/{self.name}")
        return intervals.bootstrap_weights(design.groups[self.cohort.rows], BOOTSTRAPS, seed)

    def own(self, results: Results, is_permuted: bool = False) -> Results:
        return {k: v.take(self.cohort.rows, axis=int(is_permuted)) for k, v in results.items()}

    def measured(self, scored: Scored) -> Measured:
        """Kept, as every comparison with a baseline needs the same again."""
        if scored not in self._measured:
            null = self.measure(scored.permuted, is_permuted=True) if scored.permuted else {}
            repeats = scored.repeats
            self._measured[scored] = Measured(self.measure(repeats), self._draws(repeats), null)
        return self._measured[scored]

    def measure(
        self, repeats: list[Results], weights: np.ndarray | None = None, is_permuted: bool = False
    ) -> Values:
        """The mean over repeats."""
        weights = np.ones(len(self.cohort.rows)) if weights is None else weights
        each = [
            measure(self.cohort, self.own(results, is_permuted), folds, weights)
            for results, folds in zip(repeats, self.folds, strict=False)
        ]
        return {name: mean_of_known(values[name] for values in each) for name in each[0]}

    def _draws(self, repeats: list[Results]) -> Values:
        if self.protocol != "nested":
            return self.measure(repeats, self.bootstraps)
        numbers = np.arange(self.cohort.design.folds)[:, np.newaxis]
        each = [
            measure(self.cohort, self.own(results), folds, (folds == numbers) * 1.0)
            for results, folds in zip(repeats, self.folds, strict=True)
        ]
        return {name: np.concatenate([values[name] for values in each]) for name in each[0]}

    def interval(self, value: float, draws: np.ndarray) -> intervals.Interval:
        if self.protocol != "nested":
            return intervals.percentile_interval(draws)
        return intervals.corrected_interval(value, draws, self.cohort.design.folds)


def views(design: Design, repeats: int) -> list[View]:
    """The training rows, each external cohort, and then their subgroups, as COHORT/SUBGROUP."""
    folds = np.zeros((repeats, len(design.y)), dtype=int)
    folds[:, design.training] = [outer_folds(design, repeat) for repeat in range(repeats)]
    listed = []
    for subgroup, members in {"": True, **design.subgroups}.items():
        for code, name in enumerate([TRAINING, *design.external]):
            if len(rows := np.flatnonzero((design.cohort == code) & members)):
                protocol, own = ("external", folds[:1]) if code else ("nested", folds)
                label = f"{name}/{subgroup}".rstrip("/")
                listed.append(View(protocol, label, Cohort(design, rows), list(own[:, rows])))
    return listed


def estimates(view: View, scored: Scored) -> list[Row]:
    """A row for each metric that is defined in this view."""
    cohort, measured, rows = view.cohort, view.measured(scored), []
    for metric, array in measured.values.items():
        value = float(array)
        observed = cohort.design.y[cohort.rows] if metric in ("r2", "rmse", "mae") else cohort.truth
        assert observed is not None
        if not (count := int(np.isfinite(observed).sum())):
            continue
        row: Row = {"metric": metric, "value": value, "n": count}
        if metric != "no_information_rate" and np.isfinite(value):
            low, high = intervals.joined(
                view.interval(value, measured.draws[metric]),
                _score_interval(view, scored, metric, value),
            )
            ceiling = np.inf if metric in ("rmse", "mae") else 2.0 if metric == "brier" else 1.0
            floor = -np.inf if metric == "r2" else 0.0
            row["ci_low"], row["ci_high"] = np.clip([low, high], floor, ceiling).tolist()
            if metric in PERMUTED and metric in measured.null:
                row["p_value"] = permutation_p(metric, value, measured.null[metric])
        rows.append(row)
    return rows


def permutation_p(metric: str, value: float, null: np.ndarray) -> float:
    """(b + 1) / (m + 1), where b of the m permutations do at least as well."""
    sign = -1 if metric in LOWER_IS_BETTER else 1
    return float((np.count_nonzero(~(sign * null < sign * value - 1e-12)) + 1) / (len(null) + 1))


def _score_interval(view: View, scored: Scored, metric: str, value: float) -> intervals.Interval:
    """Counts are of people, since a person's scans are not independent."""
    cohort = view.cohort
    if cohort.truth is None or metric in ("r2", *LOWER_IS_BETTER):
        return np.nan, np.nan
    sizes = [cohort.people(cohort.truth == k) for k in range(max(len(cohort.design.classes), 2))]
    total = cohort.people(np.isfinite(cohort.truth))
    if metric == "roc_auc":
        return intervals.auc_interval(value, min(sizes), sum(sizes) - min(sizes))
    if metric in ("ppv", "npv"):
        key = "predicted" if cohort.design.classes else "predicted_event"
        called = [view.own(results)[key] for results in scored.repeats[: len(view.folds)]]
        return intervals.wilson_interval(value, total * np.mean(np.equal(called, metric == "ppv")))
    balanced = len(sizes) ** 2 / sum(1 / max(size, 1e-9) for size in sizes)
    counts = {"accuracy": total, "balanced_accuracy": balanced, "specificity": sizes[0]}
    return intervals.wilson_interval(value, counts.get(metric, sizes[1]))
