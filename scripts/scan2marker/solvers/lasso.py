"""LASSO paths on subsets of the rows of one matrix:

    minimise ½ Σ over training rows (y − b₀ − Xb)² + λ ‖b‖₁

The solution is piecewise linear in λ, and is followed from one change of the active columns to the
next (Osborne, Presnell and Turlach 2000; Efron et al. 2004). The changes are found in single
precision, so the optimality conditions hold to about 1e-6 of the target's length.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from scan2marker.solvers.compiled import compiled
from scan2marker.solvers.lanes import aligned_zeros, padded
from scan2marker.solvers.lasso_basis import add_multiple, enter, inner, leave
from scan2marker.solvers.lasso_design import Design, fetch
from scan2marker.solvers.lasso_sweep import next_column, sweep
from scan2marker.solvers.products import PANEL, TILE

TOGETHER = 12
STEPS_PER_ROW = 200
NEGLIGIBLE = 1e-6
"""A coefficient under this, in units of the target's length, comes from rounding."""
DEPENDENT = 1e-13
"""A unit column with less squared length than this outside the active ones lies in their span."""
NEARLY_DEPENDENT = 1e-6


@dataclass(frozen=True)
class Paths:
    errors: np.ndarray
    """Paths by penalties: the sum of squared errors on the rows that are not trained on."""
    active: np.ndarray
    """Kept paths by penalties by places: the numbers of the active columns."""
    values: np.ndarray
    """Their coefficients on the design's scale; 0 in an unused place."""

    def coefficients(self, path: int, penalty: int, width: int) -> np.ndarray:
        return np.bincount(self.active[path, penalty], self.values[path, penalty], minlength=width)


def lasso_paths(
    design: Design,
    targets: np.ndarray,
    train: np.ndarray,
    penalties: np.ndarray,
    keep: int,
) -> Paths:
    """A path for each row of `targets`, of the masks `train` and of the falling `penalties`.

    Targets should have a length near 1. Coefficients are kept for the first `keep` paths.
    """
    count, n = targets.shape
    rows, places = padded(n), padded(min(n, len(design.columns)) + 1)
    slots = min(TOGETHER, padded(count, TILE))
    weights, residuals = aligned_zeros((2, count, rows), np.float64)
    weights[:, :n] = train
    residuals[:, :n] = targets - np.mean(targets, axis=1, where=train, keepdims=True)
    errors = np.empty(penalties.shape)
    values = np.zeros((keep, penalties.shape[1], places))
    active = np.zeros(values.shape, dtype=np.int64)
    room = _Room(
        aligned_zeros((slots, places, rows + places), np.float64),
        aligned_zeros((slots, rows + places), np.float64),
        aligned_zeros((slots, rows + places), np.float64),
        aligned_zeros(rows + places, np.float64),
        np.zeros((slots, places), dtype=np.int64),
        np.zeros((slots, places)),
        aligned_zeros((len(design.panels), slots, PANEL)),
        aligned_zeros((len(design.panels), slots, PANEL)),
        aligned_zeros((slots, 2, PANEL)),
        aligned_zeros((n, slots)),
        np.zeros(slots),
        np.zeros(slots),
        np.zeros((slots, 5), dtype=np.int64),
    )
    penalties = np.ascontiguousarray(penalties)
    _follow(design, room, weights, residuals, penalties, errors, active, values)
    values[np.abs(values) < NEGLIGIBLE] = 0
    return Paths(errors, active, values)


class _Room(NamedTuple):
    """The state of the paths that run together, each in a slot."""

    basis: np.ndarray
    direction: np.ndarray
    residual: np.ndarray
    """The residual, followed by minus the coefficients."""
    spare: np.ndarray
    active: np.ndarray
    signs: np.ndarray
    correlation: np.ndarray
    slope: np.ndarray
    nearest: np.ndarray
    swept: np.ndarray
    penalty: np.ndarray
    step: np.ndarray
    counters: np.ndarray


PATH, SIZE, RECORDED, STEPS, FRAGILE = range(5)


@compiled
def _follow(
    design: Design,
    room: _Room,
    train: np.ndarray,
    targets: np.ndarray,
    penalties: np.ndarray,
    errors: np.ndarray,
    active: np.ndarray,
    values: np.ndarray,
) -> None:
    """Fill in the results."""
    n, slots = room.swept.shape
    counters = room.counters
    live = np.arange(slots)
    count = started = 0
    while count or started < len(train):
        # A finished path hands its slot to the next.
        while count < slots and started < len(train):
            _start(room, live[count], started, targets[started], penalties[started, 0])
            count += 1
            started += 1
        for s in range(count):
            slot = live[s]
            # The first sweep of a path finds its correlations, as the slope of a step of −1.
            vector = room.direction if counters[slot, STEPS] else room.residual
            path = counters[slot, PATH]
            for row in range(n):
                room.swept[row, s] = vector[slot, row] * train[path, row]
        sweep(
            design.panels,
            live,
            count,
            room.swept,
            room.penalty,
            room.step,
            room.correlation,
            room.slope,
            room.nearest,
        )
        for s in range(count - 1, -1, -1):
            slot = live[s]
            counters[slot, STEPS] += 1
            if counters[slot, STEPS] == 1:
                room.step[slot] = -1.0
            elif counters[slot, STEPS] > STEPS_PER_ROW * n:
                raise RuntimeError("a LASSO path did not end")
            elif _advance(design, room, slot, train, penalties, errors, active, values):
                count -= 1
                live[s], live[count] = live[count], slot


@compiled
def _start(room: _Room, slot: int, path: int, target: np.ndarray, first: float) -> None:
    room.counters[slot].fill(0)
    room.counters[slot, PATH] = path
    room.direction[slot].fill(0)
    room.residual[slot].fill(0)
    add_multiple(room.residual[slot], 0, 1.0, target, 0, len(target))
    for panel in range(len(room.slope)):
        room.correlation[panel, slot].fill(0)
    square = 0.0
    for value in target:
        square += value * value
    # No unit column has a correlation above the target's length.
    room.penalty[slot], room.step[slot] = max(np.sqrt(square), first), 0.0


@compiled
def _advance(
    design: Design,
    room: _Room,
    slot: int,
    trains: np.ndarray,
    penalties: np.ndarray,
    errors: np.ndarray,
    kept_active: np.ndarray,
    kept_values: np.ndarray,
) -> bool:
    """Take a path to its next change, and say whether it has ended."""
    counters, active, signs = room.counters[slot], room.active[slot], room.signs[slot]
    direction, residual, spare = room.direction[slot], room.residual[slot], room.spare
    path, size, penalty = counters[PATH], counters[SIZE], room.penalty[slot]
    train = trains[path]
    n, rows = len(design.x), len(train)

    step, column = next_column(room.nearest, slot)
    if column >= len(design.columns):  # Padding.
        step = np.inf
    leaving = -1
    for place in range(size):
        shrinkage = -direction[rows + place] * signs[place]
        height = max(-residual[rows + place] * signs[place], 0.0)
        if height < step * shrinkage:
            step, leaving = height / shrinkage, place

    while penalties[path, counters[RECORDED]] >= penalty - step:
        point = counters[RECORDED]
        part = penalty - penalties[path, point]
        error = 0.0
        for row in range(n):
            if not train[row]:
                error += (residual[row] - part * direction[row]) ** 2
        errors[path, point] = error
        if path < len(kept_active):
            for place in range(size):
                kept_active[path, point, place] = design.columns[active[place]]
                value = part * direction[rows + place] - residual[rows + place]
                kept_values[path, point, place] = value
        counters[RECORDED] += 1
        if counters[RECORDED] == penalties.shape[1]:
            return True

    add_multiple(residual, 0, -step, direction, 0, rows + size)
    room.penalty[slot], room.step[slot] = penalty - step, step
    if leaving < 0:
        cell = column // PANEL, slot, column % PANEL
        sign = 1.0 if room.correlation[cell] > step * room.slope[cell] else -1.0
        fetch(design, column, train, spare)
        least = DEPENDENT if size + 1 < len(active) else np.inf
        left = enter(room.basis[slot], size, spare, sign, direction, train, least)
        if left > least:
            active[size], signs[size] = column, sign
            counters[SIZE] += 1
        else:
            room.correlation[cell] = np.nan
        counters[FRAGILE] |= left < NEARLY_DEPENDENT
        return False

    last = counters[SIZE] = size - 1
    active[leaving], signs[leaving] = active[last], signs[last]
    residual[rows + leaving] = residual[rows + last]
    residual[rows + last] = 0.0
    if counters[FRAGILE]:
        _rebuild(design, room, slot, train)
    else:
        leave(room.basis[slot], size, leaving, direction, rows, spare)
    return False


@compiled
def _rebuild(design: Design, room: _Room, slot: int, train: np.ndarray) -> None:
    """Make the basis anew, as updates with nearly dependent columns multiply its rounding errors.
    The span has shrunk, so the columns that were barred for lying in it may enter again."""
    counters, direction, spare = room.counters[slot], room.direction[slot], room.spare
    counters[FRAGILE] = 0
    direction.fill(0)
    for place in range(counters[SIZE]):
        fetch(design, room.active[slot, place], train, spare)
        left = enter(room.basis[slot], place, spare, room.signs[slot, place], direction, train, 0.0)
        counters[FRAGILE] |= left < NEARLY_DEPENDENT
    for column in range(len(design.columns)):
        cell = column // PANEL, slot, column % PANEL
        if np.isnan(room.correlation[cell]):
            fetch(design, column, train, spare)
            room.correlation[cell] = inner(room.residual[slot], 0, spare, train)
            room.slope[cell] = 0
