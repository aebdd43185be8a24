"""FSL's and BIDS's .bval and .bvec files."""

from itertools import pairwise
from pathlib import Path

import numpy as np

from scan2marker.errors import ScanRejected, StudyError
from scan2marker.io.cells import read_cells
from scan2marker.io.table import Table

B0_THRESHOLD = 50.0
"""In s/mm². Scanners store b = 0 as 5 or 10, or as 1.3 with no direction."""
SHELL_GAP = 80.0
FEWEST_DIRECTIONS = 6


def read_gradients(bval: Path, bvec: Path, volumes: int) -> tuple[np.ndarray, np.ndarray]:
    """Each volume's b-value and unit vector, in the file's own axes. Both are 0 at b = 0."""
    bvals, vectors = _read_numbers(bval).ravel(), _read_numbers(bvec)
    if len(bvals) != volumes:
        raise ScanRejected(f"{bval} has {len(bvals)} b-values, but the image has {volumes} volumes")
    if vectors.shape == (3, volumes):
        vectors = vectors.T
    if vectors.shape != (volumes, 3):
        rows, columns = vectors.shape
        raise ScanRejected(f"{bvec} is {rows} × {columns}, but the image needs 3 × {volumes}")
    if not (np.isfinite(bvals) & (bvals >= 0) & (bvals < 1e5)).all():
        raise ScanRejected(f"{bval} has b-values outside 0 to 100,000; they must be in s/mm²")

    weighted = bvals > B0_THRESHOLD
    vectors = np.where(weighted[:, None], vectors, 0.0)
    lengths = np.linalg.norm(vectors, axis=1)
    # A vector of length 0 marks a trace image, which `dwi.series.read_run` drops.
    odd = np.flatnonzero((lengths != 0) & ~(np.abs(lengths - 1) <= 0.1))
    if len(odd):
        raise ScanRejected(
            f"{bvec}: vector {odd[0] + 1} has length {lengths[odd[0]]:.2f}, not 1. If lengths "
            "encode shells, multiply each b-value by its vector's squared length and normalise"
        )
    return np.where(weighted, bvals, 0.0), vectors / np.where(lengths, lengths, 1.0)[:, None]


def count_weighted(bval: Path) -> int:
    return int(np.count_nonzero(_read_numbers(bval) > B0_THRESHOLD))


def shells_of(bvals: np.ndarray) -> np.ndarray:
    """Each volume's shell, numbered upwards; b = 0 is shell 0. Jitter within a shell is ignored."""
    values = np.unique(bvals[bvals > 0])
    starts = list(values[:1])
    for previous, value in pairwise(values):
        # The second test keeps a ramp of b-values from chaining into one shell.
        if value - previous > max(SHELL_GAP, 0.04 * value) or value > 1.2 * starts[-1] + SHELL_GAP:
            starts.append(value)
    return np.searchsorted(starts, bvals, side="right")


def describe_shells(bvals: np.ndarray) -> str:
    """Such as `1 × b=0, 32 × b=1000`."""
    shells = shells_of(bvals)
    members = (bvals[shells == shell] for shell in np.unique(shells))
    return ", ".join(f"{len(values)} × b={round(values.mean(), -1):.0f}" for values in members)


def check_scheme(bvals: np.ndarray, vectors: np.ndarray) -> None:
    """Reject a scheme from which no fibre orientation can be estimated."""
    if bvals.min() > 0:
        raise ScanRejected(f"no volume has b ≤ {B0_THRESHOLD:.0f} ({describe_shells(bvals)})")
    if bvals.max() == 0:
        raise ScanRejected(f"no volume has b > {B0_THRESHOLD:.0f}; b-values must be in s/mm²")
    products = (vectors[:, :, None] * vectors[:, None, :]).reshape(-1, 9)
    if np.linalg.matrix_rank(products, tol=0.02) < FEWEST_DIRECTIONS:
        raise ScanRejected(f"fewer than {FEWEST_DIRECTIONS} independent gradient directions")


def _read_numbers(path: Path) -> np.ndarray:
    try:
        cells = read_cells(path, spaces=True)[0].without_empty_rows()
        # A line may end with a separator.
        widths = {sum(map(bool, cells.row(row))) for row in range(len(cells))}
        if len(widths) > 1:
            raise ScanRejected(f"{path} is not a table of numbers with equal rows")
        columns = {str(place + 1): place for place in range(widths.pop())}
        return Table(path, columns, cells.resized(len(columns))).matrix(list(columns))
    except StudyError as error:
        raise ScanRejected(str(error)) from None
