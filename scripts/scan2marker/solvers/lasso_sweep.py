"""The pass over all columns that a step of a LASSO path needs, for many paths at once.

This pass is most of the work. The paths of a cross-validation share their columns, so here it is
one single-precision matrix product, in panels that stay in the fastest cache.
"""

from typing import Any

import numpy as np

from scan2marker.solvers import lanes
from scan2marker.solvers.compiled import compiled
from scan2marker.solvers.lanes import fma, load, store, where
from scan2marker.solvers.products import PANEL, TILE

PARALLEL = 1e-5
"""A correlation that gains on the penalty more slowly than this never reaches it. That is so for
the active columns and their copies."""


@compiled
def sweep(
    panels: np.ndarray,
    live: np.ndarray,
    count: int,
    directions: np.ndarray,
    penalty: np.ndarray,
    step: np.ndarray,
    correlation: np.ndarray,
    slope: np.ndarray,
    nearest: np.ndarray,
) -> None:
    """Move the live paths' correlations by their last step, and find the next column to enter.

    `directions` is rows by live paths. `correlation` and `slope` are panels by paths by PANEL; a
    correlation of NaN bars its column. `nearest` gets, for each path and lane, the shortest step
    at which a column's correlation equals the penalty, and that column's panel.
    """
    rows, slots = panels.shape[1], correlation.shape[1]
    for s in range(count):
        store(nearest, live[s] * 2 * PANEL, lanes.full(nearest, np.inf, PANEL))
    for panel in range(len(panels)):
        for s in range(0, count, TILE):
            a = b = c = d = lanes.full(panels, 0, PANEL)
            first, second, third, fourth = (
                np.uint64(s),
                np.uint64(s + 1),
                np.uint64(s + 2),
                np.uint64(s + 3),
            )
            for row in range(rows):
                values = load(panels, (panel * rows + row) * PANEL, PANEL)
                a = fma(directions[row, first], values, a)
                b = fma(directions[row, second], values, b)
                c = fma(directions[row, third], values, c)
                d = fma(directions[row, fourth], values, d)
            for k, now in enumerate((a, b, c, d)):
                if s + k < count:
                    path = np.uint64(live[s + k])
                    at, own = (panel * slots + live[s + k]) * PANEL, live[s + k] * 2 * PANEL
                    value = fma(-step[path], load(slope, at, PANEL), load(correlation, at, PANEL))
                    store(correlation, at, value)
                    store(slope, at, now)
                    reach = min(
                        _reach(penalty[path] - value, 1 - now),
                        _reach(penalty[path] + value, 1 + now),
                    )
                    best = load(nearest, own, PANEL)
                    found = where(reach < best, panel, load(nearest, own + PANEL, PANEL))
                    store(nearest, own, min(reach, best))
                    store(nearest, own + PANEL, found)


@compiled
def _reach(gap: Any, speed: Any) -> Any:
    return where(speed > PARALLEL, max(0, gap) / speed, np.inf)


@compiled
def next_column(nearest: np.ndarray, path: int) -> tuple[float, int]:
    """The step to a path's next column, and that column; the first, of several."""
    steps = load(nearest, path * 2 * PANEL, PANEL)
    panel = load(nearest, path * 2 * PANEL + PANEL, PANEL)
    step = lanes.lowest(steps)
    columns = fma(panel, PANEL, lanes.lane_numbers(nearest, PANEL))
    return float(step), int(lanes.lowest(where(steps == step, columns, 2**24)))
