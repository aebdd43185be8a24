"""Inner products of rows in single precision, about as exact as the kernel that LIBSVM keeps.

Rounding the input is part of arranging it for the cache. The sums are in a fixed order, so a
product does not depend on the other rows or on any number of threads.
"""

import numpy as np

from scan2marker.solvers import lanes
from scan2marker.solvers.compiled import compiled
from scan2marker.solvers.lanes import aligned_zeros, fma, load, padded, store

PANEL = 32
"""Right-hand vectors that lie side by side, entry by entry."""
TILE = 4
"""Left-hand vectors that are summed at once, in registers."""
DEPTH = 240
"""Entries that are summed at once, so that a panel stays in the fastest cache."""


def products(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """left @ right.T as float32, with rows and columns of 0 up to multiples of PANEL."""
    if left.shape[1] != right.shape[1]:
        raise ValueError(f"rows of {left.shape[1]} and {right.shape[1]} features do not match")
    out = aligned_zeros((padded(len(left), PANEL), padded(len(right), PANEL)))
    depth = min(DEPTH, left.shape[1])
    room = aligned_zeros((len(out) + PANEL, depth))
    _fill(left, right, left is right, room[PANEL:], room[:PANEL].reshape(depth, PANEL), out)
    return out


@compiled
def _fill(
    left: np.ndarray,
    right: np.ndarray,
    symmetric: bool,
    rounded: np.ndarray,
    panel: np.ndarray,
    out: np.ndarray,
) -> None:
    # With few columns, copying one half to the other takes longer than computing it.
    half = symmetric and left.shape[1] > 2 * PANEL
    for start in range(0, left.shape[1], DEPTH):
        depth = min(DEPTH, left.shape[1] - start)
        for i in range(len(left)):
            for k in range(depth):
                rounded[i, k] = left[i, np.uint64(start + k)]
        for first in range(0, len(right), PANEL):
            panel.fill(0)
            for j in range(min(PANEL, len(right) - first)):
                line = right[first + j, start:]
                for k in range(depth):
                    panel[k, j] = line[k]
            add_panel(rounded, first if half else 0, len(left), panel[:depth], out, first)
    for first in range(0, len(out) if half else 0, PANEL):
        for i in range(first):
            for j in range(PANEL):
                out[i, np.uint64(first + j)] = out[np.uint64(first + j), i]


@compiled
def add_panel(
    lines: np.ndarray, first: int, last: int, panel: np.ndarray, out: np.ndarray, column: int
) -> None:
    """out[first:last, column : column + PANEL] += lines[first:last] @ panel, in whole tiles."""
    width = out.shape[1]
    for i in range(first, last, TILE):
        a = b = c = d = lanes.full(panel, 0, PANEL)
        p, q, r, s = np.uint64(i), np.uint64(i + 1), np.uint64(i + 2), np.uint64(i + 3)
        for k in range(len(panel)):
            values = load(panel, k * PANEL, PANEL)
            a, b = fma(lines[p, k], values, a), fma(lines[q, k], values, b)
            c, d = fma(lines[r, k], values, c), fma(lines[s, k], values, d)
        for offset, total in enumerate((a, b, c, d)):
            at = (i + offset) * width + column
            store(out, at, load(out, at, PANEL) + total)
