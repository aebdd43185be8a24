"""The compiled inner loop of the genetic search: a mask's kernel, its SVM, and the area under
the precision-recall curve on the test rows. Arrays are float32, with rows padded to WIDTH."""

from typing import NamedTuple

import numpy as np

from scan2marker.selection.genes import Genes, list_columns
from scan2marker.solvers import lanes
from scan2marker.solvers.compiled import compiled
from scan2marker.solvers.lanes import WIDTH, aligned_zeros, fma, load, store, where
from scan2marker.solvers.svm import optimise

TILE = 8
"""Kernel rows that are summed at once, in registers."""
BLOCK = 64
"""Columns that are summed at once, so that they stay in the fastest cache."""
MOST_TOGETHER = 8
KERNEL_BYTES = 1 << 19
STEPS_PER_ROW = 2000
TIED = 1e-6
"""Test scores that all lie this close rank nothing."""


class Tasks(NamedTuple):
    """Two-class fits. Each array has a row for each; a test row's bounds are both 0."""

    target: np.ndarray
    lower: np.ndarray
    upper: np.ndarray
    start: np.ndarray
    tested: np.ndarray
    """The numbers of the test rows, the positive ones first."""
    counts: np.ndarray
    """How many test rows are positive, and how many there are."""


class Room(NamedTuple):
    """Space for the SVMs that are solved together."""

    kernels: np.ndarray
    betas: np.ndarray
    residuals: np.ndarray
    scores: np.ndarray


def room_for(n: int) -> Room:
    together = min(max(KERNEL_BYTES // (4 * n * n), 1), MOST_TOGETHER)
    betas, residuals = aligned_zeros((2, together, n))
    return Room(aligned_zeros((together, n, n)), betas, residuals, aligned_zeros(n))


@compiled
def fill_areas(
    table: np.ndarray,
    genes: Genes,
    masks: np.ndarray,
    tasks: Tasks,
    trapezoid: bool,
    tolerance: float,
    scale: bool,
    rbf: bool,
    rows: np.ndarray,
    room: Room,
    areas: np.ndarray,
) -> None:
    """Fill `areas`, masks by tasks. `table` is columns by rows, and `rows` are those that any task
    trains on, with the last repeated up to a multiple of TILE."""
    n = table.shape[1]
    kernels, betas, residuals, scores = room
    chosen = np.empty(len(genes.usable), dtype=np.int64)
    columns = np.empty(len(table) + 1, dtype=np.int64)
    owners = np.empty(len(kernels), dtype=np.int64)
    m = 0
    while m < len(masks):
        ready = 0
        while m < len(masks) and ready < len(kernels):
            count = list_columns(genes, masks[m], chosen, columns)
            if count:
                factor, kernel = 1 / count if scale else 1.0, kernels[ready]
                _products(table, columns, count, rows, factor, kernel)
                if rbf:
                    gamma = 1 / (count * factor)
                    _to_radial(table, columns, count, rows, factor, gamma, scores, kernel)
                owners[ready] = m
                ready += 1
            m += 1
        for k in range(len(tasks.counts)):
            for p in range(ready):
                for t in range(0, n, WIDTH):
                    store(betas, p * n + t, load(tasks.start, k * n + t, WIDTH))
                    store(residuals, p * n + t, load(tasks.target, k * n + t, WIDTH))
            lower, upper = tasks.lower[k], tasks.upper[k]
            optimise(kernels, lower, upper, betas[:ready], residuals, tolerance, STEPS_PER_ROW * n)
            # A test row's target is 0, so its residual is minus its decision value, less the bias.
            positives, tested = tasks.counts[k, 0], tasks.counts[k, 1]
            for p in range(ready):
                for t in range(tested):
                    scores[t] = -residuals[p, tasks.tested[k, t]]
                areas[owners[p], k] = precision_recall_area(scores, positives, tested, trapezoid)


@compiled
def _products(
    table: np.ndarray,
    columns: np.ndarray,
    count: int,
    rows: np.ndarray,
    factor: float,
    kernel: np.ndarray,
) -> None:
    n = table.shape[1]
    for first in range(0, count, BLOCK):
        last = min(first + BLOCK, count)
        weight = factor if last == count else 1.0
        for r in range(0, len(rows), TILE):
            a, b, c, d = rows[r], rows[r + 1], rows[r + 2], rows[r + 3]
            e, f, g, h = rows[r + 4], rows[r + 5], rows[r + 6], rows[r + 7]
            for t in range(0, n, WIDTH):
                ka = kb = kc = kd = ke = kf = kg = kh = lanes.full(kernel, 0, WIDTH)
                if first:
                    ka, kb = load(kernel, a * n + t, WIDTH), load(kernel, b * n + t, WIDTH)
                    kc, kd = load(kernel, c * n + t, WIDTH), load(kernel, d * n + t, WIDTH)
                    ke, kf = load(kernel, e * n + t, WIDTH), load(kernel, f * n + t, WIDTH)
                    kg, kh = load(kernel, g * n + t, WIDTH), load(kernel, h * n + t, WIDTH)
                for place in range(first, last):
                    j = columns[np.uint64(place)]
                    values = load(table, j * n + t, WIDTH)
                    u = np.uint64(j)
                    ka, kb = fma(table[u, a], values, ka), fma(table[u, b], values, kb)
                    kc, kd = fma(table[u, c], values, kc), fma(table[u, d], values, kd)
                    ke, kf = fma(table[u, e], values, ke), fma(table[u, f], values, kf)
                    kg, kh = fma(table[u, g], values, kg), fma(table[u, h], values, kh)
                store(kernel, a * n + t, ka * weight)
                store(kernel, b * n + t, kb * weight)
                store(kernel, c * n + t, kc * weight)
                store(kernel, d * n + t, kd * weight)
                store(kernel, e * n + t, ke * weight)
                store(kernel, f * n + t, kf * weight)
                store(kernel, g * n + t, kg * weight)
                store(kernel, h * n + t, kh * weight)


@compiled
def _to_radial(
    table: np.ndarray,
    columns: np.ndarray,
    count: int,
    rows: np.ndarray,
    factor: float,
    gamma: float,
    lengths: np.ndarray,
    kernel: np.ndarray,
) -> None:
    """From inner products to exp(−γ · squared distance)."""
    n = table.shape[1]
    for t in range(0, n, WIDTH):
        squares = lanes.full(table, 0, WIDTH)
        for place in range(count):
            values = load(table, columns[place] * n + t, WIDTH)
            squares = fma(values, values, squares)
        store(lengths, t, squares * factor)
    for r in range(len(rows)):
        a = rows[r]
        if r == 0 or a != rows[r - 1]:
            for t in range(n):
                distance = lengths[a] + lengths[t] - 2 * kernel[a, t]
                kernel[a, t] = np.exp(np.float32(-gamma * distance))


@compiled
def precision_recall_area(scores: np.ndarray, positives: int, count: int, trapezoid: bool) -> float:
    """The area for `count` scores, the positive rows' first; 0 if they are all tied.

    Each positive row adds 1/positives of recall, at the precision of the rows that score at least
    as high. The trapezoid takes the mean of that and the precision of those that score higher.
    """
    area = 0.0
    least = most = scores[0]
    for first in range(0, positives, WIDTH):
        own = load(scores, first, WIDTH)
        reached = passed = true_reached = true_passed = lanes.full(scores, 0, WIDTH)
        for t in range(count):
            score = scores[t]
            reached = where(score >= own, reached + 1, reached)
            passed = where(score > own, passed + 1, passed)
            least, most = min(least, score), max(most, score)
            if t == positives - 1:
                true_reached, true_passed = reached, passed
        precision = true_reached / reached
        if trapezoid:
            precision = (precision + where(passed > 0, true_passed / passed, 1)) * 0.5
        real = lanes.lane_numbers(scores, WIDTH) < positives - first
        # Rounded to multiples of 2⁻²⁰, the sum is exact, so equal rankings tie.
        area += lanes.total(where(real, precision + 8 - 8, 0))
    return area / positives if most - least > TIED else 0.0
