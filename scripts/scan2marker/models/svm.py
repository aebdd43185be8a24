"""Support vector machines (Cortes and Vapnik 1995) for any outcome, on a kernel matrix.

A row's cost is C times its class's weight; with more than two classes each is set against the
rest. A regression is fitted on the standardised outcome, with errors under EPSILON free.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from scan2marker.learning.problem import Problem
from scan2marker.models.tuning import best_candidate, held_out_masks
from scan2marker.solvers.products import products
from scan2marker.solvers.svm import fit_classifiers, fit_regressors
from scan2marker.solvers.targets import row_weights, targets

EPSILON = 0.1
ROUGH_UP_TO = 64
"""A kernel's rounding is multiplied by the cost and gamma, so large ones need double precision."""


def inner_products(x: np.ndarray, gain: float) -> np.ndarray:
    """x @ x.T, perhaps padded, and precise enough for a kernel that is multiplied by `gain`."""
    return products(x, x) if gain <= ROUGH_UP_TO else x @ x.T


def fit_machines(problem: Problem, kernel: np.ndarray, cost: float) -> tuple[np.ndarray, ...]:
    """Dual coefficients (targets by rows) and intercepts."""
    duals, intercepts, _ = _solve(problem, kernel, row_weights(problem), [cost])
    return duals[0], intercepts[0]


def tune(
    problem: Problem, kernels: Iterable[np.ndarray], costs: Sequence[float]
) -> tuple[int, float]:
    """The place of the best kernel, and the best of the rising costs."""
    masks = held_out_masks(problem)
    folds = [
        fold for fold in zip(masks, row_weights(problem, ~masks), strict=True) if fold[1].any()
    ]
    held_out = []
    for kernel in kernels:
        held_out.append(np.zeros((len(costs), *targets(problem).shape)))
        for mask, weights in folds:
            np.copyto(held_out[-1], _solve(problem, kernel, weights, costs)[2], where=mask)
    place, step = divmod(best_candidate(problem, np.concatenate(held_out)), len(costs))
    return place, float(costs[step])


def _solve(
    problem: Problem, kernel: np.ndarray, weights: np.ndarray, costs: Sequence[float]
) -> tuple[np.ndarray, ...]:
    """Dual coefficients, intercepts and scores, each by cost and target."""
    steps = np.array(costs, dtype=np.float64)
    if problem.classes:
        machines = [fit_classifiers(kernel, y > 0, weights, steps) for y in targets(problem)]
        return tuple(np.array(part).swapaxes(0, 1) for part in zip(*machines, strict=True))
    known = problem.y[weights > 0]
    mean, spread = known.mean(), known.std() or 1.0
    machine = fit_regressors(kernel, (problem.y - mean) / spread, weights, steps, EPSILON)
    duals, intercepts, scores = (spread * part[:, None] for part in machine)
    return duals, mean + intercepts, mean + scores
