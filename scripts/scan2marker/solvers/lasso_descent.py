"""Held-out errors along LASSO paths by coordinate descent, for many rows and columns.

An exact path costs the cube of its active columns. Here each penalty starts from the last solution,
and descends over the columns that pass the strong rule (Tibshirani et al. 2012,
doi:10.1111/j.1467-9868.2011.01004.x). One matrix product then checks the rest for all paths.
"""

import numpy as np

from scan2marker.solvers import lanes
from scan2marker.solvers.compiled import compiled
from scan2marker.solvers.lanes import aligned_zeros, fma, load, padded, store
from scan2marker.solvers.lasso_design import Design
from scan2marker.solvers.products import PANEL, TILE, add_panel

SPAN = 64
"""Rows that are summed at once."""
TOLERANCE = 1e-4
"""Descent ends when no step moves the fit by this share of the target's length."""
MOST_PASSES = 10_000


def held_out_errors(
    design: Design,
    targets: np.ndarray,
    train: np.ndarray,
    penalties: np.ndarray,
    rise: float = np.inf,
) -> tuple[np.ndarray, np.ndarray]:
    """For each penalty the summed squared error of the held-out rows, and the columns tried.

    The arguments are those of `lasso_paths`. The paths end at the first penalty whose error is the
    share `rise` above the least so far.
    """
    count, n = targets.shape
    rows, width = padded(n, SPAN), len(design.panels) * PANEL
    weights, residuals, masked = aligned_zeros((3, padded(count, TILE), rows))
    weights[:count, :n] = train
    residuals[:count, :n] = targets - np.mean(targets, axis=1, where=train, keepdims=True)
    pulls, betas = aligned_zeros((2, len(weights), width))
    # Filled as columns are needed. The rest takes no memory.
    columns, filled = aligned_zeros((width, rows)), np.zeros(width, dtype=bool)
    errors: list[float] = []
    last = penalties[:, 0]
    for penalty in penalties.T:
        bar, waiting = np.minimum(penalty, 2 * penalty - last), np.arange(count)
        working = (np.abs(pulls[:count]) > bar[:, None]) | (betas[:count] != 0)
        while len(waiting):
            for path in waiting:
                state = weights[path], residuals[path], betas[path], penalty[path]
                chosen = np.flatnonzero(working[path])
                _descend(design.panels, columns, filled, chosen, *state)
            np.multiply(residuals, weights, out=masked)
            _correlate(design.panels, masked, pulls)
            missed = (np.abs(pulls[:count]) > penalty[:, None] + TOLERANCE) & ~working
            working |= missed
            waiting = np.flatnonzero(missed.any(axis=1))
        errors.append(float(np.sum((residuals - masked)[:count, :n] ** 2, dtype=np.float64)))
        if errors[-1] > (1 + rise) * min(errors):
            break
        last = penalty
    return np.array(errors), design.columns[filled[: len(design.columns)]]


@compiled
def _correlate(panels: np.ndarray, residuals: np.ndarray, pulls: np.ndarray) -> None:
    pulls.fill(0)
    for panel in range(len(panels)):
        add_panel(residuals, 0, len(residuals), panels[panel], pulls, panel * PANEL)


@compiled
def _descend(
    panels: np.ndarray,
    columns: np.ndarray,
    filled: np.ndarray,
    chosen: np.ndarray,
    train: np.ndarray,
    residual: np.ndarray,
    beta: np.ndarray,
    penalty: float,
) -> None:
    """Solve over the chosen columns."""
    means, squares = np.empty(len(chosen)), np.empty(len(chosen))
    ones = np.ones(len(train), dtype=np.float32)
    count = _inner(train, train, ones)
    for place, j in enumerate(chosen):
        if not filled[j]:
            for row in range(panels.shape[1]):
                columns[j, row] = panels[j // PANEL, row, j % PANEL]
            filled[j] = True
        means[place] = _inner(columns[j], train, ones) / count
        squares[place] = _inner(columns[j], train, columns[j]) - count * means[place] ** 2
    everyone = True
    for done in range(MOST_PASSES):
        largest = 0.0
        for place, j in enumerate(chosen):
            old, square = beta[j], squares[place]
            # A column that varies on the held-out rows alone cannot be fitted.
            if (everyone or old != 0) and square > 1e-6:
                pull = _inner(columns[j], train, residual) + square * old
                beta[j] = (pull - min(max(pull, -penalty), penalty)) / square
                if beta[j] != old:
                    _subtract(residual, beta[j] - old, columns[j], means[place])
                    largest = max(largest, square * (beta[j] - old) ** 2)
        if largest < TOLERANCE**2 and everyone:
            return
        # Columns at 0 mostly stay there, and are tried less often.
        everyone = largest < TOLERANCE**2 or done % 5 == 4


@compiled(inline="always")
def _inner(a: np.ndarray, train: np.ndarray, b: np.ndarray) -> float:
    total = lanes.full(a, 0, SPAN)
    for t in range(0, len(train), SPAN):
        total = fma(load(a, t, SPAN) * load(train, t, SPAN), load(b, t, SPAN), total)
    return lanes.total(total)


@compiled(inline="always")
def _subtract(residual: np.ndarray, factor: float, column: np.ndarray, mean: float) -> None:
    for t in range(0, len(residual), SPAN):
        store(residual, t, fma(-factor, load(column, t, SPAN) - mean, load(residual, t, SPAN)))
