"""Compiled filters and interpolation of one volume.

Volumes are C-contiguous float32. The transpose of a volume as nibabel reads it is one, so the
public functions here take volumes in nibabel's order and turn them, without a copy.
Cubic B-splines follow Unser 1999, doi:10.1109/79.799930, with mirrored edges.
"""

import numpy as np

from scan2marker.solvers.compiled import compiled

POLE = np.sqrt(3.0) - 2
BATCH = 528


def blur(volume: np.ndarray, sigma: np.ndarray) -> np.ndarray:
    """A Gaussian filter, with a width in voxels for each axis, as scipy's default."""
    taps = []
    for width in np.maximum(sigma, 1e-3):
        reach = int(4 * width + 0.5)
        bell = np.exp(-0.5 * (np.arange(-reach, reach + 1) / width) ** 2)
        taps.append((bell / bell.sum()).astype(np.float32))
    return _separable(_turned(volume), taps[0], taps[1], taps[2], 1).T


def spline_coefficients(volume: np.ndarray) -> np.ndarray:
    """The recursive prefilter's response falls by 0.27 a voxel, so 17 taps hold it to 1e-5."""
    response = POLE ** np.abs(np.arange(-8, 9))
    taps = (response / response.sum()).astype(np.float32)
    return _separable(_turned(volume), taps, taps, taps, 0).T


def interpolate(
    coefficients: np.ndarray, matrix: np.ndarray, voxels: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The cubic spline at `matrix` times each row of `voxels`, and how deep inside each lies.

    Depth is in voxels from the outermost centres. Beyond them the edge's value goes on.
    """
    sizes = np.array(coefficients.shape)
    if sizes.min() < 4:
        coefficients = np.pad(coefficients, [(0, 4 * (size < 4)) for size in sizes], "reflect")
    return _cubic(
        _turned(coefficients),
        sizes,
        np.ascontiguousarray(matrix, np.float32),
        np.ascontiguousarray(voxels.T, np.float32),
    )


def _turned(volume: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(volume.T, np.float32)


@compiled(inline="always")
def _mirror(index: int, size: int, twice: int) -> int:
    """With `twice` at 1, the edge voxel is repeated."""
    while index < 0 or index >= size:
        index = -index - twice if index < 0 else max(2 * size - 2 + twice, 1) - index
    return index


@compiled(fastmath=True)
def _across_rows(rows: np.ndarray, taps: np.ndarray, twice: int, out: np.ndarray) -> None:
    """Filters along the first axis, so that the inner loop runs over adjacent values."""
    count, length = rows.shape
    for row in range(count):
        target = out[row]
        for tap in range(len(taps)):
            source = rows[_mirror(row + tap - len(taps) // 2, count, twice)]
            weight = taps[tap]
            for i in range(length):
                target[i] += weight * source[i]


@compiled(fastmath=True)
def _separable(
    volume: np.ndarray, tx: np.ndarray, ty: np.ndarray, tz: np.ndarray, twice: int
) -> np.ndarray:
    nz, ny, nx = volume.shape
    out = np.zeros((nz, ny * nx), np.float32)
    _across_rows(volume.reshape(nz, ny * nx), tz, twice, out)
    for z in range(nz):
        plane = out[z].reshape(ny, nx)
        along_y = np.zeros((ny, nx), np.float32)
        _across_rows(plane, ty, twice, along_y)
        turned = np.empty((nx, ny), np.float32)
        for y in range(ny):
            for x in range(nx):
                turned[x, y] = along_y[y, x]
        along_x = np.zeros((nx, ny), np.float32)
        _across_rows(turned, tx, twice, along_x)
        for y in range(ny):
            for x in range(nx):
                plane[y, x] = along_x[x, y]
    return out.reshape(nz, ny, nx)


@compiled(fastmath=True, inline="always")
def _weights(t: np.float32) -> tuple[np.float32, np.float32, np.float32, np.float32]:
    one, half, sixth = np.float32(1), np.float32(0.5), np.float32(1 / 6)
    first = (one - t) * (one - t) * (one - t) * sixth
    second = np.float32(2 / 3) + t * t * (half * t - one)
    last = t * t * t * sixth
    return first, second, one - first - second - last, last


@compiled(fastmath=True, inline="always")
def _four(flat: np.ndarray, at: np.uint64, w: tuple) -> np.float32:
    # Unsigned indices spare the test for counting from the end.
    one, two, three = np.uint64(1), np.uint64(2), np.uint64(3)
    return w[0] * flat[at] + w[1] * flat[at + one] + w[2] * flat[at + two] + w[3] * flat[at + three]


@compiled(fastmath=True)
def _cubic(
    volume: np.ndarray, sizes: np.ndarray, m: np.ndarray, voxels: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """In batches: the places and weights, which vectorise, and then the 64 taps of each point."""
    _, ny, nx = volume.shape
    flat = volume.reshape(-1)
    row, plane = np.uint64(nx), np.uint64(nx * ny)
    count = voxels.shape[1]
    values, depth = np.empty(count, np.float32), np.full(count, 1e9, np.float32)
    weights, corner = np.empty((3, 4, BATCH), np.float32), np.empty(BATCH, np.int32)
    for start in range(0, count, BATCH):
        stop = min(start + BATCH, count)
        i, j, k = voxels[0, start:stop], voxels[1, start:stop], voxels[2, start:stop]
        inside = depth[start:stop]
        corner[:] = 0
        for axis in range(3):
            last, top = np.float32(sizes[axis] - 1), np.int32(volume.shape[2 - axis] - 2)
            stride = np.int32((np.uint64(1), row, plane)[axis])
            mi, mj, mk, shift = m[axis, 0], m[axis, 1], m[axis, 2], m[axis, 3]
            w0, w1, w2, w3 = weights[axis, 0], weights[axis, 1], weights[axis, 2], weights[axis, 3]
            for n in range(len(i)):
                x = mi * i[n] + mj * j[n] + mk * k[n] + shift
                inside[n] = min(inside[n], x, last - x)
                x = min(max(x, np.float32(0)), last)
                whole = min(np.int32(x), top)
                p, q, r, s = _weights(x - np.float32(whole))
                # At a face the four taps move inwards, and the outer one joins its mirror image.
                low, high = whole == 0, whole == top
                w0[n] = q if low else np.float32(0) if high else p
                w1[n] = p + r if low else p if high else q
                w2[n] = s if low else q + s if high else r
                w3[n] = np.float32(0) if low else r if high else s
                corner[n] += (whole - 1 + low - high) * stride
        for n in range(len(i)):
            wx = (weights[0, 0, n], weights[0, 1, n], weights[0, 2, n], weights[0, 3, n])
            total = np.float32(0)
            for c in range(4):
                at = np.uint64(corner[n]) + np.uint64(c) * plane
                in_plane = np.float32(0)
                for b in range(4):
                    in_plane += weights[1, b, n] * _four(flat, at + np.uint64(b) * row, wx)
                total += weights[2, c, n] * in_plane
            values[start + n] = total
    return values, depth
