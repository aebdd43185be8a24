"""The box round a mask, as slices."""

import numpy as np
from numpy.typing import ArrayLike

Slices = tuple[slice, ...]


def bounds(mask: np.ndarray) -> Slices:
    """The smallest box that holds a 3D mask, which must not be empty."""
    plane = np.asarray(mask.any(axis=2))
    hits = map(np.flatnonzero, (plane.any(axis=1), plane.any(axis=0), mask.any(axis=(0, 1))))
    return tuple(slice(hit[0], hit[-1] + 1) for hit in hits)


def widened(box: Slices, voxels: ArrayLike) -> Slices:
    """By as many voxels along each axis, as far as the image goes."""
    margins = zip(box, np.broadcast_to(voxels, 3).tolist(), strict=True)
    return tuple(slice(max(axis.start - margin, 0), axis.stop + margin) for axis, margin in margins)


def corner(box: Slices) -> np.ndarray:
    return np.array([axis.start for axis in box])
