"""Ridge regression (Hoerl and Kennard 1970): least sum w (y - x b - c)^2 + alpha |b|^2.

Classes are fitted as targets of +1 and -1. The penalty is tuned by leaving out each group in
turn, which needs no refit: with H the hat matrix and r the residuals, a group's held-out
residuals are (I - H_gg)^-1 r_g.
"""

import numpy as np

from scan2marker.learning.problem import Problem, State
from scan2marker.models.linear import apply, through_means
from scan2marker.models.tuning import best_candidate
from scan2marker.solvers.targets import row_weights, targets

__all__ = ["apply", "fit"]

# Multiples of the mean eigenvalue, so that the range suits any number of rows and features.
PENALTIES = np.logspace(3, -4, 22)
MUCH_WORK = 5e8


def fit(problem: Problem, alpha: float | None = None) -> State:
    x, target, weights = problem.x, targets(problem), row_weights(problem)
    shares, roots = weights / weights.sum(), np.sqrt(weights)
    centred = (target - (target @ shares)[:, None]) * roots
    wide = x.shape[1] > len(x)
    if wide:
        square = _inner_products(x, alpha)
        square -= square @ shares
        square -= (square @ shares)[:, None]
        square *= roots * roots[:, None]
        right = centred.T
    else:
        design = x - shares @ x
        design *= roots[:, None]
        square, right = design.T @ design, design.T @ centred.T
    scale = np.trace(square) / len(square) or 1.0
    if alpha is None:
        values, vectors = np.linalg.eigh(square)
        values = np.maximum(values, 0.0)
        basis = vectors * np.sqrt(values) if wide else design @ vectors
        alphas = PENALTIES * scale
        errors = _held_out_errors(basis, values, alphas, centred, shares, problem.groups)
        alpha = float(alphas[best_candidate(problem, target - errors / roots)])
    # A penalty below the rounding of the matrix would leave collinear columns singular.
    square.flat[:: len(square) + 1] += max(alpha, 1e-12 * scale)
    solution = np.linalg.solve(square, right).T
    if wide:
        duals = solution * roots
        solution = (duals - duals.sum(axis=1, keepdims=True) * shares) @ x
    return through_means(solution, x, target, weights) | {"chosen": {"alpha": alpha}}


def _inner_products(x: np.ndarray, alpha: float | None) -> np.ndarray:
    """In single precision, where that repays the import and the penalty dwarfs the rounding."""
    if len(x) * x.size < MUCH_WORK or (alpha and alpha < 0.1 * PENALTIES[-1] * x.shape[1]):
        return x @ x.T
    from scan2marker.solvers.products import products

    return products(x, x)[: len(x), : len(x)].astype(np.float64)


def _held_out_errors(
    basis: np.ndarray,
    values: np.ndarray,
    alphas: np.ndarray,
    centred: np.ndarray,
    shares: np.ndarray,
    groups: np.ndarray,
) -> np.ndarray:
    """Penalties by targets by rows, where H = basis diag(1 / (values + alpha)) basis' + mean."""
    basis = np.column_stack([basis, np.sqrt(shares)])
    gains = np.ones((len(alphas), basis.shape[1]))
    gains[:, :-1] = 1 / (values + alphas[:, None])
    shrunk = gains[:, None] * (centred @ basis)
    errors = centred - (shrunk.reshape(-1, basis.shape[1]) @ basis.T).reshape(-1, *centred.shape)
    _, group_of_row, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    if len(sizes) == 1:
        return errors
    if len(sizes) == len(groups):
        return errors / (1 - gains @ (basis**2).T)[:, None]
    order = np.argsort(group_of_row, kind="stable")
    for size in np.unique(sizes):
        rows = order[sizes[group_of_row[order]] == size].reshape(-1, size)
        blocks = basis[rows]
        for gain, error in zip(gains, errors, strict=True):
            remainder = np.eye(size) - (blocks * gain) @ blocks.transpose(0, 2, 1)
            error.T[rows] = np.linalg.solve(remainder, error.T[rows])
    return errors
