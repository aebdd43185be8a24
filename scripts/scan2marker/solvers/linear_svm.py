"""The dual problem of `svm` for a linear kernel that is never formed, as suits many rows.

Coordinate descent keeps w = Σ βᵢ xᵢ, so a step costs two passes over one row (Hsieh et al. 2008,
doi:10.1145/1390156.1390208). The bias is not penalised: it is the multiplier of Σβ = 0, found by
the method of multipliers, so the solution is that of `svm`.
"""

import numpy as np

from scan2marker.solvers import lanes
from scan2marker.solvers.compiled import compiled
from scan2marker.solvers.lanes import WIDTH, fma, load, store


@compiled
def descend(
    rows: np.ndarray,
    target: np.ndarray,
    lower: np.ndarray,
    upper: np.ndarray,
    beta: np.ndarray,
    w: np.ndarray,
    tolerance: float,
    steps: int,
) -> None:
    """Improve `beta` in place, and fill `w`. A row whose bounds are both 0 is ignored.

    `rows` holds centred rows of w's length, a multiple of WIDTH, one after another.
    """
    width = len(w)
    order, gains = np.empty(len(beta), dtype=np.uint32), np.empty(len(beta))
    count, balance, squares, spans = 0, 0.0, 0.0, 0.0
    w.fill(0)
    for i in range(len(beta)):
        if lower[i] < upper[i]:
            order[count] = i
            count += 1
            gains[i] = inner(rows, i * width, rows[i * width : (i + 1) * width])
            _add(w, beta[i], rows, i * width)
            balance += beta[i]
            squares += gains[i]
            spans += upper[i] - lower[i]
    # The weight of (Σβ)²: small beside a row's length, but able to move the bias at a low cost.
    penalty = 0.1 * squares / count + 0.02 * count / spans
    for i in order[:count]:
        gains[i] = 1 / (gains[i] + penalty)

    bias, pressed, state = 0.0, np.inf, np.uint64(0)
    active, done, checked = count, 0, 0
    while count and done < steps:
        for place in range(active - 1, 0, -1):
            # Knuth's congruential generator. In a fixed order, descent can be very slow.
            state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            other = (state >> np.uint64(32)) * np.uint64(place + 1) >> np.uint64(32)
            order[np.uint64(place)], order[other] = order[other], order[np.uint64(place)]
        highest, lowest, kept = 0.0, 0.0, 0
        for place in range(active):
            i = order[place]
            old = beta[i]
            residual = target[i] - bias - penalty * balance - inner(rows, i * width, w)
            beta[i] = min(max(old + residual * gains[i], lower[i]), upper[i])
            # A row that is pressed hard against its bound rests until all are checked again.
            order[place], order[np.uint64(kept)] = order[np.uint64(kept)], i
            kept += (beta[i] != old) | (abs(residual) < pressed)
            if beta[i] != old:
                highest, lowest = max(highest, residual), min(lowest, residual)
                balance += beta[i] - old
                _add(w, beta[i] - old, rows, i * width)
        bias += 0.5 * penalty * balance
        gap = max(highest - lowest, abs(penalty * balance))
        if gap < tolerance and active == count:
            return
        done, pressed, active = done + active + 1, 0.3 * gap, kept
        if gap < tolerance or done > checked + 3 * count:
            active, checked = count, done


@compiled
def inner(rows: np.ndarray, start: int, w: np.ndarray) -> float:
    """The inner product of w with the row at offset `start`."""
    total = lanes.full(w, 0, WIDTH)
    for t in range(0, len(w), WIDTH):
        total = fma(load(rows, start + t, WIDTH), load(w, t, WIDTH), total)
    return lanes.total(total)


@compiled
def _add(w: np.ndarray, factor: float, rows: np.ndarray, start: int) -> None:
    for t in range(0, len(w), WIDTH):
        store(w, t, fma(factor, load(rows, start + t, WIDTH), load(w, t, WIDTH)))
