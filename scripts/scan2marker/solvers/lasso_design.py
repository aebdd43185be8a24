"""A matrix made ready for many LASSO paths."""

from typing import NamedTuple

import numpy as np

from scan2marker.solvers.compiled import compiled
from scan2marker.solvers.lanes import aligned_zeros, padded
from scan2marker.solvers.products import PANEL


class Design(NamedTuple):
    """The columns of x that vary, with mean 0 and length 1."""

    x: np.ndarray
    columns: np.ndarray
    scale: np.ndarray
    panels: np.ndarray


def design_of(x: np.ndarray, columns: np.ndarray) -> Design:
    panels = aligned_zeros((padded(len(columns), PANEL) // PANEL, len(x), PANEL))
    scale = np.empty(len(columns))
    _fill_panels(x, columns, scale, panels)
    return Design(x, columns, scale, panels)


@compiled
def _fill_panels(x: np.ndarray, columns: np.ndarray, scale: np.ndarray, panels: np.ndarray) -> None:
    n = len(x)
    part, mean, factor = np.zeros((n, PANEL)), np.empty(PANEL), np.empty(PANEL)
    for panel in range(len(panels)):
        first = panel * PANEL
        width = min(PANEL, len(columns) - first)
        for lane in range(PANEL):
            mean[lane] = factor[lane] = 0.0
        for row in range(n):
            for lane in range(width):
                part[row, lane] = x[row, np.uint64(columns[first + lane])]
                mean[lane] += part[row, lane] / n
        for row in range(n):
            for lane in range(width):
                part[row, lane] -= mean[lane]
                factor[lane] += part[row, lane] ** 2
        for lane in range(width):
            scale[first + lane] = factor[lane] = 1 / np.sqrt(factor[lane])
        for row in range(n):
            for lane in range(width):
                panels[panel, row, lane] = part[row, lane] * factor[lane]


@compiled
def fetch(design: Design, column: int, train: np.ndarray, out: np.ndarray) -> None:
    """A column in double precision, centred on the training rows, and then zeros."""
    out.fill(0)
    x, source = design.x, design.columns[column]
    total = count = 0.0
    for row in range(len(x)):
        out[row] = x[row, source] - x[0, source]
        total += out[row] * train[row]
        count += train[row]
    for row in range(len(x)):
        out[row] = (out[row] - total / count) * design.scale[column]
