"""Partial least squares for one target, with weighted rows (Wold 2001).

With X centred, W the row weights and e the residual, a component is t = X X' W e made orthogonal
to the earlier ones, and the fit gains the projection of e on t. That equals NIPALS and SIMPLS,
but X is never deflated or copied, and all it needs of X is a product with X X'. Rows of weight 0
are predicted without being learnt from, which is all that a held-out fold needs.
"""

import numpy as np
from numba import njit

from scan2marker.solvers.compiled import compiled

# Sums may be regrouped into vector lanes, in an order that is fixed for one type of processor.
VECTORISED = {"reassoc", "contract"}
# A component this small beside the largest possible one is rounding: the rank of X is used up.
EXHAUSTED = 1e-11
# How X is given: as X' (quickest for few features), as itself, or as X X' (for many fits).
COLUMNS, ROWS, GRAM = range(3)


@njit(inline="always")
def add(a: np.ndarray) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i]
    return total


@compiled(fastmath=VECTORISED)
def dot(a: np.ndarray, b: np.ndarray) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@njit(inline="always")
def _add_product(matrix: np.ndarray, layout: int, vector: np.ndarray, out: np.ndarray) -> None:
    """Add X X' vector to `out`."""
    if layout == ROWS:
        loadings = np.zeros(matrix.shape[1])
        for i, share in enumerate(vector):
            for j in range(len(loadings)):
                loadings[j] += share * matrix[i, j]
        for i in range(len(vector)):
            out[i] += dot(matrix[i], loadings)
    else:
        for j in range(len(matrix)):
            loading = vector[j] if layout == GRAM else dot(matrix[j], vector)
            for i in range(len(vector)):
                out[i] += loading * matrix[j, i]


@compiled(fastmath=VECTORISED)
def pls_path(
    matrix: np.ndarray,
    layout: int,
    target: np.ndarray,
    weights: np.ndarray,
    components: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Predictions and dual coefficients, each components by rows, after 1, 2, ... components.

    X need not be centred, but its means should not dwarf its spread. The coefficients are X'
    times the dual ones.
    """
    count = len(target)
    # One allocation, which is a good part of the time of a small fit.
    work = np.zeros((5, max(components, 3), count))
    fitted, duals = work[0, :components], work[1, :components]
    scores, directions = work[2], work[3]
    fit, dual, weighted = work[4, 0], work[4, 1], work[4, 2]
    total = add(weights)
    if total == 0:
        return fitted, duals
    mean = dot(weights, target) / total
    trace = 0.0
    if layout == GRAM:
        for j in range(count):
            trace += matrix[j, j]
    else:
        trace = dot(matrix.ravel(), matrix.ravel())
    for i in range(count):
        fit[i] = mean
    floor, exhausted = 0.0, False
    for a in range(components):
        if not exhausted:
            score, direction = scores[a], directions[a]
            for i in range(count):
                direction[i] = weights[i] * (target[i] - fit[i])
            drift = add(direction) / total
            for i in range(count):
                direction[i] -= drift * weights[i]
            if a == 0:
                floor = (EXHAUSTED * trace) ** 2 * dot(direction, direction) * total / count
            _add_product(matrix, layout, direction, score)
            centre = dot(weights, score) / total
            for i in range(count):
                score[i] -= centre
            for earlier in range(a):
                overlap = 0.0
                for i in range(count):
                    overlap += weights[i] * score[i] * scores[earlier, i]
                for i in range(count):
                    score[i] -= overlap * scores[earlier, i]
                    direction[i] -= overlap * directions[earlier, i]
            for i in range(count):
                weighted[i] = weights[i] * score[i]
            length = dot(weighted, score)
            exhausted = length <= floor
            if not exhausted:
                unit, step = 1 / np.sqrt(length), 0.0
                for i in range(count):
                    step += weighted[i] * unit * (target[i] - fit[i])
                for i in range(count):
                    score[i] *= unit
                    direction[i] *= unit
                    fit[i] += step * score[i]
                    dual[i] += step * direction[i]
        for i in range(count):
            fitted[a, i], duals[a, i] = fit[i], dual[i]
    return fitted, duals
