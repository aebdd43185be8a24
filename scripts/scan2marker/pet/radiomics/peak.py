"""IBSI's global intensity peak (0F91): the highest mean over a 1 mL sphere centred in the lesion.

The sphere holds the image's voxels whose centres lie in it. It is a stack of rows, and a row's sum
is the difference of two running sums.
"""

import functools

import numpy as np

from scan2marker.images.boxes import Slices, corner, widened
from scan2marker.solvers.compiled import compiled

RADIUS_MM = (3000 / (4 * np.pi)) ** (1 / 3)


def global_peak(suv: np.ndarray, mask: np.ndarray, tight: Slices, spacing: np.ndarray) -> float:
    """`tight` is the lesion's bounding box."""
    reach = (RADIUS_MM // spacing).astype(int)
    wide = widened(tight, reach)
    start = corner(tight) - corner(wide)
    around = np.ascontiguousarray(suv[wide], dtype=np.float64)
    centres = np.ascontiguousarray(mask[tight])
    return _highest_mean(around, centres, start, _sphere_rows(*spacing), reach[2])


@functools.cache
def _sphere_rows(dx: float, dy: float, dz: float) -> np.ndarray:
    """Each row's offset in x and y, and its half length in z."""
    nx, ny = int(RADIUS_MM // dx), int(RADIUS_MM // dy)
    x, y = np.mgrid[-nx : nx + 1, -ny : ny + 1].reshape(2, -1)
    room = RADIUS_MM**2 - (x * dx) ** 2 - (y * dy) ** 2
    return np.column_stack([x, y, np.sqrt(np.abs(room)) // dz])[room >= 0].astype(np.int64)


@compiled
def _highest_mean(
    suv: np.ndarray, centres: np.ndarray, start: np.ndarray, rows: np.ndarray, reach: int
) -> float:
    nx, ny, nz = suv.shape
    length = centres.shape[2]
    running = np.zeros((nx, ny, nz + 2 * reach + 1))
    for x in range(nx):
        for y in range(ny):
            total = 0.0
            for z in range(nz + reach):
                total += suv[x, y, z] if z < nz else 0.0
                running[x, y, z + reach + 1] = total
    best, sums = -np.inf, np.empty(length)
    lengths = np.empty(reach + 1, np.int64)  # rows in the image, by half length
    for i in range(centres.shape[0]):
        for j in range(centres.shape[1]):
            first, last = 0, length
            while first < last and not centres[i, j, first]:
                first += 1
            while first < last and not centres[i, j, last - 1]:
                last -= 1
            if first == last:
                continue
            sums[:] = 0.0
            z0 = start[2] + first
            lengths[:] = 0
            for row in range(len(rows)):
                x, y, half = start[0] + i + rows[row, 0], start[1] + j + rows[row, 1], rows[row, 2]
                if 0 <= x < nx and 0 <= y < ny:
                    lengths[half] += 1
                    high, low = np.uint64(z0 + reach + half + 1), np.uint64(z0 + reach - half)
                    for k in range(np.uint64(last - first)):
                        sums[k] += running[x, y, high + k] - running[x, y, low + k]
            for k in range(last - first):
                if centres[i, j, first + k]:
                    size = 0
                    for half in range(reach + 1):
                        size += lengths[half] * (min(half, z0 + k) + 1 + min(half, nz - 1 - z0 - k))
                    best = max(best, sums[k] / size)
    return best
