"""Support vector machines on a precomputed kernel K.

Classification and regression are both the dual problem

    minimise ½ βᵀKβ − tᵀβ   subject to   Σβ = 0,  lower ≤ β ≤ upper,

and the decision value of a new row is Σ βᵢ K(row, i) + bias. It is solved by sequential minimal
optimisation with the second-order choice of pairs and the stopping rule of Fan, Chen and Lin
(2005), JMLR 6:1889.
"""

import numpy as np

from scan2marker.solvers import lanes
from scan2marker.solvers.compiled import compiled
from scan2marker.solvers.lanes import WIDTH, fma, load, store, where

TOLERANCE = 1e-3
FLAT = 1e-12
"""The curvature taken for two rows that are equal."""
AT_BOUND = 1e-4
"""A β within this share of a bound misses it by rounding, and fixes no bias."""
MAX_STEPS = 10_000_000
SOLVED = -1


@compiled
def optimise(
    kernels: np.ndarray,
    lower: np.ndarray,
    upper: np.ndarray,
    betas: np.ndarray,
    residuals: np.ndarray,
    tolerance: float,
    steps: int,
) -> None:
    """For each kernel, improve its row of `betas`, and turn its residual from t into t − Kβ.

    A step mostly waits for its own results, so the problems take turns and the processor overlaps
    them. Arrays share one float type, and n is a multiple of WIDTH. A row whose bounds are both 0
    is not trained on and its row of the kernel is ignored, but it gets its residual. A regression
    has twice as many variables as its kernel has rows, and the second half repeats them.
    """
    count, n = betas.shape
    size = kernels.shape[1]
    diagonals = np.empty((count, n), dtype=betas.dtype)
    for p in range(count):
        for i in range(n):
            diagonals[p, i], weight = kernels[p, _row(i, size), _row(i, size)], -betas[p, i]
            if weight != 0:
                for t in range(0, n, WIDTH):
                    row = load(kernels, (p * size + _row(i, size)) * size + _row(t, size), WIDTH)
                    store(residuals, p * n + t, fma(weight, row, load(residuals, p * n + t, WIDTH)))

    pairs, moves = np.zeros((count, 2), dtype=np.int64), np.zeros(count, dtype=betas.dtype)
    unsolved = count
    for _ in range(steps):
        # Apply the last step. Of the rows that can rise, i has the largest residual.
        for p in range(count):
            i, j, step, at = pairs[p, 0], pairs[p, 1], moves[p], p * n
            if i == SOLVED:
                continue
            place = found = lanes.lane_numbers(betas, WIDTH)
            best, least = lanes.full(betas, -np.inf, WIDTH), lanes.full(betas, np.inf, WIDTH)
            row_i, row_j = (p * size + _row(i, size)) * size, (p * size + _row(j, size)) * size
            for t in range(0, n, WIDTH):
                u = _row(t, size)
                change = load(kernels, row_j + u, WIDTH) - load(kernels, row_i + u, WIDTH)
                value = fma(step, change, load(residuals, at + t, WIDTH))
                store(residuals, at + t, value)
                beta = load(betas, at + t, WIDTH)
                least = min(where(beta > load(lower, t, WIDTH), value, np.inf), least)
                value = where(beta < load(upper, t, WIDTH), value, -np.inf)
                found = where(value > best, place, found)
                best = max(value, best)
                place = place + WIDTH
            top = lanes.highest(best)
            pairs[p, 0] = int(lanes.lowest(where(best == top, found, n - 1)))
            if not top - lanes.lowest(least) >= tolerance:
                pairs[p, 0] = SOLVED
                unsolved -= 1
        if not unsolved:
            return

        # Of the rows that can fall, j gains the most as its partner.
        for p in range(count):
            i, at = pairs[p, 0], p * n
            if i == SOLVED:
                continue
            own, top = diagonals[p, np.uint64(i)], residuals[p, np.uint64(i)]
            row_i = (p * size + _row(i, size)) * size
            place = found = lanes.lane_numbers(betas, WIDTH)
            best = lanes.full(betas, 0, WIDTH)
            for t in range(0, n, WIDTH):
                falls = load(betas, at + t, WIDTH) > load(lower, t, WIDTH)
                gap = max(where(falls, top - load(residuals, at + t, WIDTH), 0), 0)
                lengths = load(diagonals, at + t, WIDTH) + own
                row = load(kernels, row_i + _row(t, size), WIDTH)
                value = gap * gap / max(fma(-2, row, lengths), FLAT)
                found = where(value > best, place, found)
                best = max(value, best)
                place = place + WIDTH
            pairs[p, 1] = int(lanes.lowest(where(best == lanes.highest(best), found, n - 1)))

        # The best step along that pair. Unsigned places spare numba's test for negative ones.
        for p in range(count):
            if pairs[p, 0] == SOLVED:
                continue
            up, down = np.uint64(pairs[p, 0]), np.uint64(pairs[p, 1])
            rise, fall = upper[up] - betas[p, up], betas[p, down] - lower[down]
            shared = kernels[
                p, np.uint64(_row(pairs[p, 0], size)), np.uint64(_row(pairs[p, 1], size))
            ]
            bend = max(diagonals[p, up] + diagonals[p, down] - shared - shared, np.float32(FLAT))
            moves[p] = step = min((residuals[p, up] - residuals[p, down]) / bend, rise, fall)
            betas[p, up] = upper[up] if step == rise else betas[p, up] + step
            betas[p, down] = lower[down] if step == fall else betas[p, down] - step


@compiled
def _row(variable: int, size: int) -> int:
    return variable if variable < size else variable - size


@compiled
def _solve_path(
    kernel: np.ndarray,
    target: np.ndarray,
    lower: np.ndarray,
    upper: np.ndarray,
    costs: np.ndarray,
    tolerance: float,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """`kernel` has a first axis of length 1, and the bounds are those of a cost of 1."""
    n = len(target)
    betas, biases, decisions = (
        np.zeros((len(costs), n)),
        np.zeros(len(costs)),
        np.zeros((len(costs), n)),
    )
    vectors = np.zeros((4, -(-n // WIDTH) * WIDTH), dtype=kernel.dtype)
    low, high, beta, residual = vectors[0], vectors[1], vectors[2], vectors[3]
    for step, cost in enumerate(costs):
        for i in range(n):
            # The last solution, scaled to the new bounds, is a good start.
            at_low, at_high = beta[i] == low[i] < 0, beta[i] == high[i] > 0
            low[i], high[i], residual[i] = cost * lower[i], cost * upper[i], target[i]
            beta[i] = low[i] if at_low else high[i] if at_high else beta[i] * cost / costs[step - 1]
        optimise(kernel, low, high, vectors[2:3], vectors[3:], tolerance, MAX_STEPS)
        biases[step] = _bias(residual, low, high, beta)
        for i in range(n):
            betas[step, i], decisions[step, i] = beta[i], target[i] - residual[i] + biases[step]
    return betas, biases, decisions


@compiled
def _bias(residual: np.ndarray, lower: np.ndarray, upper: np.ndarray, beta: np.ndarray) -> float:
    """The mean residual of rows between their bounds; without any, the middle of what is left."""
    total, free, least, most = 0.0, 0, -np.inf, np.inf
    for t in range(len(beta)):
        rises, falls = beta[t] < upper[t] * (1 - AT_BOUND), beta[t] > lower[t] * (1 - AT_BOUND)
        if rises and falls:
            total += residual[t]
            free += 1
        elif rises:
            least = max(least, residual[t])
        elif falls:
            most = min(most, residual[t])
    if free:
        return total / free
    if np.isinf(least) or np.isinf(most):  # One class only.
        return most if np.isinf(least) else least
    return (least + most) / 2


def fit_classifiers(
    kernel: np.ndarray,
    positive: np.ndarray,
    weights: np.ndarray,
    costs: np.ndarray,
    tolerance: float = TOLERANCE,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each of the rising `costs` under the hinge loss: β, the bias and each row's decision.

    A row's C is the cost times its weight, so a row of weight 0 is held out. The solver works in
    the kernel's precision. The kernel may be larger than the rows need, and is not copied if its
    size is a multiple of WIDTH.
    """
    bounds = np.where(positive, 0.0, -weights), np.where(positive, weights, 0.0)
    return _solve_path(_whole(kernel), np.where(positive, 1.0, -1.0), *bounds, costs, tolerance)


def fit_regressors(
    kernel: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    costs: np.ndarray,
    epsilon: float,
    tolerance: float = TOLERANCE,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The same under the ε-insensitive loss, with a variable for each side of a row."""
    kernel, n = _whole(kernel), len(y)
    sides = np.zeros((3, 2, kernel.shape[1]))
    target, lower, upper = sides[:, :, :n]
    target[:], lower[1], upper[0] = (y - epsilon, y + epsilon), -weights, weights
    betas, biases, decisions = _solve_path(kernel, *sides.reshape(3, -1), costs, tolerance)
    return betas.reshape(len(costs), 2, -1).sum(axis=1)[:, :n], biases, decisions[:, :n]


def _whole(kernel: np.ndarray) -> np.ndarray:
    missing = -len(kernel) % WIDTH
    return (np.pad(kernel, (0, missing)) if missing else kernel)[None]
