"""The localised region-based active contour (Lankton and Tannenbaum 2008), on the voxel grid.

Round each point of the contour, u and v are the mean intensities inside and outside it. The
localised Chan-Vese energy falls when a voxel of intensity I joins the side whose mean is nearer, so
it belongs inside when (I - (u + v) / 2) / (u - v) exceeds smoothness × curvature. Curvature is
measured as the excess of outside over inside among the voxel's neighbours. The contour moves a
voxel at a time, inwards and outwards by turns, until it rests.
"""

import numpy as np

from scan2marker.solvers.compiled import compiled

MAX_STEPS = 200
SMOOTHNESS = 0.07


def neighbourhood(radius: float, slices: int) -> np.ndarray:
    """Offsets within `radius` pixels in the plane, in this slice and `slices` on either side."""
    reach = int(radius)
    x, y, z = np.mgrid[-reach : reach + 1, -reach : reach + 1, -slices : slices + 1].reshape(3, -1)
    return np.column_stack([x, y, z])[(x**2 + y**2) / radius**2 + (z / (slices + 0.5)) ** 2 <= 1]


@compiled
def evolve(
    image: np.ndarray, inside: np.ndarray, allowed: np.ndarray, offsets: np.ndarray
) -> np.ndarray:
    """The region at rest, which stays within `allowed`. All arrays are 3D; a slice has depth 1."""
    inside = inside & allowed
    nx, ny, nz = image.shape
    # Voxels that the contour has passed keep their local sums, which each move then updates.
    slot = np.full(image.shape, -1, np.int32)
    sums = np.empty((allowed.sum(), 2, 2))  # by slot and side: intensity and number
    front = [(x, y, z) for x in range(nx) for y in range(ny) for z in range(nz) if inside[x, y, z]]
    watched, moved, shrunk = front[:0], front, front[:0]
    for step in range(MAX_STEPS):
        for x, y, z in moved:
            for i, j, k in _faces(x, y, z, image.shape):
                if inside[i, j, k] != inside[x, y, z]:
                    for voxel in (x, y, z), (i, j, k):
                        if allowed[voxel] and slot[voxel] < 0:
                            slot[voxel] = len(watched)
                            _add_up(image, inside, voxel, offsets, sums[len(watched)])
                            watched.append(voxel)
        side, moved = step % 2 == 0, front[:0]
        for index, (x, y, z) in enumerate(watched):
            if inside[x, y, z] == side and _belongs(image[x, y, z], side, sums[index]) != side:
                for face in _faces(x, y, z, image.shape):
                    if inside[face] != side:
                        moved.append((x, y, z))
                        break
        for x, y, z in moved:
            inside[x, y, z] = not side
            for row in range(len(offsets)):
                i, j, k = x + offsets[row, 0], y + offsets[row, 1], z + offsets[row, 2]
                if 0 <= i < nx and 0 <= j < ny and 0 <= k < nz and slot[i, j, k] >= 0:
                    for which, sign in (int(side), -1), (1 - int(side), 1):
                        sums[slot[i, j, k], which, 0] += sign * image[x, y, z]
                        sums[slot[i, j, k], which, 1] += sign
        if side:
            shrunk = moved
        elif moved == shrunk:
            break
    return inside


@compiled
def _faces(x: int, y: int, z: int, shape: tuple) -> tuple:
    """The six face neighbours; the voxel itself stands for those beyond the image."""
    return (
        (max(x - 1, 0), y, z),
        (min(x + 1, shape[0] - 1), y, z),
        (x, max(y - 1, 0), z),
        (x, min(y + 1, shape[1] - 1), z),
        (x, y, max(z - 1, 0)),
        (x, y, min(z + 1, shape[2] - 1)),
    )


@compiled
def _add_up(
    image: np.ndarray, inside: np.ndarray, voxel: tuple, offsets: np.ndarray, sums: np.ndarray
) -> None:
    (x, y, z), (nx, ny, nz) = voxel, image.shape
    sums[:] = 0
    for row in range(len(offsets)):
        i, j, k = x + offsets[row, 0], y + offsets[row, 1], z + offsets[row, 2]
        if 0 <= i < nx and 0 <= j < ny and 0 <= k < nz:
            sums[int(inside[i, j, k]), 0] += image[i, j, k]
            sums[int(inside[i, j, k]), 1] += 1


@compiled
def _belongs(intensity: float, is_inside: bool, sums: np.ndarray) -> bool:
    n_out, n_in = sums[0, 1], sums[1, 1]
    v, u = sums[0, 0] / n_out, sums[1, 0] / n_in
    bulge = (n_out - n_in + (1 if is_inside else -1)) / (n_in + n_out)
    return u > v and (intensity - (u + v) / 2) / (u - v) > SMOOTHNESS * bulge
