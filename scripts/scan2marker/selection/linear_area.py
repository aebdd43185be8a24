"""What `svm_area` computes, for a scaled linear SVM on too many rows to form its kernel."""

import numpy as np

from scan2marker.selection.genes import Genes, list_columns
from scan2marker.selection.svm_area import STEPS_PER_ROW, Tasks, precision_recall_area
from scan2marker.solvers import lanes
from scan2marker.solvers.compiled import compiled
from scan2marker.solvers.lanes import WIDTH, load, store
from scan2marker.solvers.linear_svm import descend, inner

LOOSER = 10
"""Among many rows, this moves an area by about a thousandth. LIBLINEAR stops sooner still."""


@compiled
def fill_linear_areas(
    table: np.ndarray,
    genes: Genes,
    masks: np.ndarray,
    tasks: Tasks,
    trapezoid: bool,
    tolerance: float,
    areas: np.ndarray,
) -> None:
    """Fill `areas`, masks by tasks. `table` is columns by rows."""
    n = table.shape[1]
    chosen = np.empty(len(genes.usable), dtype=np.int64)
    columns = np.empty(len(table) + 1, dtype=np.int64)
    beta, scores = np.empty(n, dtype=np.float32), np.zeros(n, dtype=np.float32)
    room = np.empty(0, dtype=np.float32)
    for m in range(len(masks)):
        count = list_columns(genes, masks[m], chosen, columns)
        width = -(-count // WIDTH) * WIDTH
        if len(room) < (n + 2) * width:
            room = np.empty((n + 2) * width, dtype=np.float32)
        aligned = room[-np.int64(room.ctypes.data) // 4 % WIDTH :]
        w, rows = aligned[:width], aligned[width:]
        _gather(table, columns, count, width, rows)
        for k in range(len(tasks.counts) if count else 0):
            for t in range(n):
                beta[t] = tasks.start[k, t]
            bounds = tasks.lower[k], tasks.upper[k]
            descend(rows, tasks.target[k], *bounds, beta, w, LOOSER * tolerance, STEPS_PER_ROW * n)
            positives, tested = tasks.counts[k, 0], tasks.counts[k, 1]
            for t in range(tested):
                scores[t] = inner(rows, tasks.tested[k, t] * width, w)
            areas[m, k] = precision_recall_area(scores, positives, tested, trapezoid)


@compiled
def _gather(
    table: np.ndarray, columns: np.ndarray, count: int, width: int, rows: np.ndarray
) -> None:
    """Lay out the chosen columns, over the root of their number, as rows of this width."""
    n, factor = table.shape[1], 1 / np.sqrt(count)
    square = np.empty(WIDTH * WIDTH, dtype=np.float32)
    for first in range(0, count, WIDTH):
        for t in range(0, n, WIDTH):
            for j in range(WIDTH):
                values = load(table, columns[np.uint64(min(first + j, count - 1))] * n + t, WIDTH)
                store(square, j * WIDTH, values * (factor if first + j < count else 0.0))
            lanes.transpose(square)
            for i in range(WIDTH):
                store(rows, (t + i) * width + first, load(square, i * WIDTH, WIDTH))
