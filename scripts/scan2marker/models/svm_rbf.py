"""The support vector machine with the kernel exp(-gamma |a - b|^2 / features)."""

import numpy as np

from scan2marker.learning.problem import Problem, State
from scan2marker.models.svm import fit_machines, inner_products, tune

COSTS = (1 / 4, 1.0, 4.0, 16.0)
GAMMAS = (1 / 16, 1 / 4, 1.0, 4.0)


def fit(problem: Problem, cost: float | None = None, gamma: float | None = None) -> State:
    x = problem.x
    square = inner_products(x, (cost or COSTS[-1]) * max(gamma or GAMMAS[-1], 1))
    lengths = square.diagonal().copy()
    distances = _to_distances(square, lengths, lengths)
    if cost is None or gamma is None:
        gammas = GAMMAS if gamma is None else (gamma,)
        kernels = (_kernel(distances, each / x.shape[1]) for each in gammas)
        place, cost = tune(problem, kernels, COSTS if cost is None else (cost,))
        gamma = gammas[place]
    duals, intercepts = fit_machines(problem, _kernel(distances, gamma / x.shape[1]), cost)
    support = duals.any(axis=0)
    return {
        "rows": x if support.all() else x[support],
        "duals": duals[:, support],
        "intercepts": intercepts,
        "gamma": gamma,
        "chosen": {"cost": cost, "gamma": gamma},
    }


def apply(state: State, x: np.ndarray) -> np.ndarray:
    # Without support rows, JSON forgets the width.
    rows = np.reshape(state["rows"], (-1, x.shape[1]))
    distances = _to_distances(x @ rows.T, np.vecdot(x, x), np.vecdot(rows, rows))
    kernel = _kernel(distances, state["gamma"] / x.shape[1])
    return kernel @ np.asarray(state["duals"]).T + state["intercepts"]


def _to_distances(products: np.ndarray, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Squared distances in place of inner products, given the squared lengths on each side."""
    products *= -2
    products += right
    products += left[:, None]
    return products


def _kernel(distances: np.ndarray, rate: float) -> np.ndarray:
    exponents = distances * -float(rate)
    # Smaller kernel values would be subnormal in single precision, which is slow.
    np.maximum(exponents, -50, out=exponents)
    return np.exp(exponents, out=exponents)
