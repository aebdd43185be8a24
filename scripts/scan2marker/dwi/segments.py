"""Streamlines cut at voxel faces, and listed by voxel."""

from dataclasses import dataclass

import numpy as np
from numba import prange

from scan2marker.dwi.tractogram import Tractogram
from scan2marker.solvers.compiled import compiled

# Work is split into this many parts whatever the thread count, so sums keep their order.
PARTS = 16
# Orientations are rounded to a square grid on half an octahedron, 0.2° off on average. At 2°
# the weights of a bundle at b = 1000 were up to a fifth wrong.
SIDE = 241
SEGMENT = np.dtype([("streamline", np.uint32), ("orientation", np.uint16), ("length", np.uint16)])


@dataclass(frozen=True)
class Segments:
    records: np.ndarray
    """Of type SEGMENT. Those of `voxels[i]` run from `starts[i]` to `starts[i + 1]`."""
    starts: np.ndarray
    voxels: np.ndarray
    """Which of the mask's voxels, counted in C order, are crossed by a streamline."""
    unit: float
    """Millimetres for each unit of a record's length."""
    streamlines: int

    def mean_along(self, values: np.ndarray) -> np.ndarray:
        """Each streamline's length-weighted mean of a value given for the mask's voxels."""
        sums = _sum_along(self.records, self.starts, values[self.voxels], self.streamlines)
        return np.divide(sums[0], sums[1], out=np.full(self.streamlines, np.nan), where=sums[1] > 0)


def orientations() -> np.ndarray:
    """The unit vector of each orientation number."""
    u, v = np.mgrid[-1 : 1 : SIDE * 1j, -1 : 1 : SIDE * 1j].reshape(2, -1)
    x, y = (u + v) / 2, (u - v) / 2
    vectors = np.column_stack([x, y, 1 - np.abs(x) - np.abs(y)])
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


@compiled(inline="always")
def orientation_number(x: float, y: float, z: float) -> int:
    middle = (SIDE - 1) / 2
    scale = np.copysign(middle, z) / (abs(x) + abs(y) + abs(z))
    return int((x + y) * scale + middle + 0.5) * SIDE + int((x - y) * scale + middle + 0.5)


def cut_streamlines(tractogram: Tractogram, mask: np.ndarray, affine: np.ndarray) -> Segments:
    """Pieces outside the mask are dropped. Orientations are in the voxel axes."""
    sizes = np.linalg.norm(affine[:3, :3], axis=0)
    unit = float(np.linalg.norm(sizes)) / 65_000
    to_corner = np.linalg.inv(affine)[:3]
    to_corner[:, 3] += 0.5
    inside = int(np.count_nonzero(mask))
    numbers = np.full(mask.shape, -1, np.int32)
    numbers[mask] = np.arange(inside)
    geometry = (tractogram.points, tractogram.offsets, to_corner, sizes / unit, numbers)

    # A counting sort: one walk counts each part's pieces in each voxel, and another files them.
    cursors = np.zeros((PARTS, inside), np.int64)
    _walk_parts(*geometry, cursors, np.empty(0, SEGMENT))
    starts = _counts_to_cursors(cursors)
    records = np.empty(starts[-1], SEGMENT)
    _walk_parts(*geometry, cursors, records)
    voxels = np.flatnonzero(np.diff(starts))
    return Segments(records, np.append(starts[voxels], starts[-1]), voxels, unit, len(tractogram))


@compiled
def _counts_to_cursors(cursors: np.ndarray) -> np.ndarray:
    starts = np.zeros(cursors.shape[1] + 1, np.int64)
    total = 0
    for voxel in range(cursors.shape[1]):
        for part in range(PARTS):
            cursors[part, voxel], total = total, total + cursors[part, voxel]
        starts[voxel + 1] = total
    return starts


@compiled(parallel=True)
def _walk_parts(
    points: np.ndarray,
    offsets: np.ndarray,
    to_corner: np.ndarray,
    sizes: np.ndarray,
    numbers: np.ndarray,
    cursors: np.ndarray,
    records: np.ndarray,
) -> None:
    count = len(offsets) - 1
    for part in prange(PARTS):
        for streamline in range(count * part // PARTS, count * (part + 1) // PARTS):
            line = points[offsets[streamline] : offsets[streamline + 1]]
            _walk(line, streamline, to_corner, sizes, numbers, cursors[part], records)


@compiled(inline="always")
def _row_times(matrix: np.ndarray, row: int, line: np.ndarray, point: int) -> float:
    x, y, z = line[point, 0], line[point, 1], line[point, 2]
    return matrix[row, 0] * x + matrix[row, 1] * y + matrix[row, 2] * z + matrix[row, 3]


@compiled(inline="always")
def _first_face(position: float, step: float) -> tuple[int, int, float, float]:
    """The cell, the way it changes, the share of the step to the next face, and between faces."""
    cell = np.floor(position)
    between = min(1 / abs(step), 1e30)
    ahead = cell + 1 - position if step >= 0 else position - cell
    return int(cell), 1 if step >= 0 else -1, ahead * between, between


@compiled
def _walk(
    line: np.ndarray,
    streamline: int,
    to_corner: np.ndarray,
    sizes: np.ndarray,
    numbers: np.ndarray,
    cursors: np.ndarray,
    records: np.ndarray,
) -> None:
    """Voxel traversal after Amanatides and Woo (1987)."""
    nx, ny, nz = numbers.shape
    x = y = z = 0.0
    for point in range(len(line)):
        x0, y0, z0 = x, y, z
        x = _row_times(to_corner, 0, line, point)
        y = _row_times(to_corner, 1, line, point)
        z = _row_times(to_corner, 2, line, point)
        dx, dy, dz = (x - x0) * sizes[0], (y - y0) * sizes[1], (z - z0) * sizes[2]
        length = np.sqrt(dx * dx + dy * dy + dz * dz)
        if point == 0 or length < 1:
            continue
        orientation = orientation_number(dx, dy, dz) if len(records) else 0
        i, di, ti, every_i = _first_face(x0, x - x0)
        j, dj, tj, every_j = _first_face(y0, y - y0)
        k, dk, tk, every_k = _first_face(z0, z - z0)
        done = 0.0
        while done < 1:
            reached = min(ti, tj, tk, 1.0)
            piece = int((reached - done) * length + 0.5)
            if piece and 0 <= i < nx and 0 <= j < ny and 0 <= k < nz and numbers[i, j, k] >= 0:
                voxel = numbers[i, j, k]
                if len(records):
                    record = records[cursors[voxel]]
                    record.streamline = streamline
                    record.orientation = orientation
                    record.length = piece
                cursors[voxel] += 1
            done = reached
            on_i, on_j, on_k = ti == reached, tj == reached, tk == reached
            i, ti = i + on_i * di, ti + on_i * every_i
            j, tj = j + on_j * dj, tj + on_j * every_j
            k, tk = k + on_k * dk, tk + on_k * every_k


@compiled
def _sum_along(
    records: np.ndarray, starts: np.ndarray, values: np.ndarray, streamlines: int
) -> np.ndarray:
    sums = np.zeros((2, streamlines))
    for voxel in range(len(values)):
        for record in records[starts[voxel] : starts[voxel + 1]]:
            sums[0, record.streamline] += record.length * values[voxel]
            sums[1, record.streamline] += record.length
    return sums
