"""95% intervals.

Folds share training rows, so SD/√folds is far too narrow. Cross-validation gets Nadeau and Bengio's
(2003) variance, (1/J + n_test/n_train)·s² over J folds in all, with folds − 1 degrees of freedom.
An external cohort gets a bootstrap of people. Either collapses when a metric nears 1, so it is
joined with a score interval: Wilson's, or for the AUC Hanley and McNeil's (Newcombe 2006).
"""

import numpy as np

Z = 1.959964
_CANDIDATES = np.linspace(0, 1, 10_001)

Interval = tuple[float, float]


def corrected_interval(value: float, fold_values: np.ndarray, folds: int) -> Interval:
    from scipy.special import stdtrit  # as slow to import as most jobs are to run

    known = fold_values[np.isfinite(fold_values)]
    if len(known) < 2:
        return np.nan, np.nan
    error = np.sqrt((1 / len(known) + 1 / (folds - 1)) * known.var(ddof=1))
    margin = stdtrit(folds - 1, 0.975) * error
    return value - margin, value + margin


def percentile_interval(draws: np.ndarray) -> Interval:
    known = draws[np.isfinite(draws)]
    low, high = np.quantile(known, [0.025, 0.975]) if len(known) else (np.nan, np.nan)
    return float(low), float(high)


def wilson_interval(share: float, count: float) -> Interval:
    return _score_interval(share, _CANDIDATES * (1 - _CANDIDATES) / max(count, 1e-9))


def auc_interval(auc: float, positives: int, negatives: int) -> Interval:
    area, others = _CANDIDATES, (positives + negatives) / 2 - 1
    inflation = 1 + others * ((1 - area) / (2 - area) + area / (1 + area))
    return _score_interval(auc, area * (1 - area) * inflation / max(positives * negatives, 1e-9))


def joined(first: Interval, second: Interval) -> Interval:
    return float(np.fmin(first[0], second[0])), float(np.fmax(first[1], second[1]))


def bootstrap_weights(groups: np.ndarray, draws: int, seed: int) -> np.ndarray:
    """Draws by rows: how often each row's person is drawn."""
    people, person = np.unique(groups, return_inverse=True)
    chances = np.full(len(people), 1 / len(people))
    return np.random.default_rng(seed).multinomial(len(people), chances, draws)[:, person] * 1.0


def _score_interval(value: float, variances: np.ndarray) -> Interval:
    """The true values from which the observed one is within Z of their own standard errors."""
    inside = _CANDIDATES[(value - _CANDIDATES) ** 2 <= Z**2 * variances + 1e-12]
    return (float(inside[0]), float(inside[-1])) if len(inside) else (np.nan, np.nan)
