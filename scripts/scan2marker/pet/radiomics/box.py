"""A lesion's bounding box as flat arrays, in which a neighbour is a constant step away."""

import itertools
from dataclasses import dataclass

import numpy as np

from scan2marker.errors import StudyError
from scan2marker.images.boxes import Slices, widened
from scan2marker.solvers.compiled import compiled

MAX_LEVELS = 1024  # 26 neighbours' levels must add up within 16 bits
_DIRECTIONS = np.array([d for d in itertools.product((-1, 0, 1), repeat=3) if d > (0, 0, 0)])


@dataclass(frozen=True)
class Box:
    """The box has a rim of one voxel, which repeats the image's edge where it lies beyond it."""

    shape: tuple[int, ...]
    suv: np.ndarray
    inside: np.ndarray
    voxels: np.ndarray
    """Positions of the lesion's voxels, ascending. Unsigned, which spares numba a sign check."""

    @property
    def axis_steps(self) -> np.ndarray:
        return np.array([self.shape[1] * self.shape[2], self.shape[2], 1], dtype=np.uint32)

    @property
    def direction_steps(self) -> np.ndarray:
        """Steps to 13 of the 26 neighbours; the others are their opposites."""
        return (_DIRECTIONS @ self.axis_steps).astype(np.uint32)


def crop(suv: np.ndarray, mask: np.ndarray, tight: Slices) -> Box:
    """Cut the lesion out; `tight` is its `bounds`."""
    rimmed = suv[widened(tight, 1)]
    beyond = [(int(a.start == 0), int(a.stop == n)) for a, n in zip(tight, suv.shape, strict=True)]
    if any(map(any, beyond)):
        rimmed = np.pad(rimmed, beyond, mode="edge")
    inside = np.zeros(rimmed.shape, dtype=bool)
    inside[1:-1, 1:-1, 1:-1] = mask[tight]
    flat = np.ascontiguousarray(rimmed, dtype=np.float64).ravel()
    return Box(inside.shape, flat, inside.ravel(), np.flatnonzero(inside).view(np.uint64))


def quantise(
    suv: np.ndarray, low: float, high: float, bins: int, bin_width: float | None
) -> tuple[np.ndarray, int]:
    """Grey levels from 1, and the highest that the lesion, ranging from low to high, can have.

    IBSI's fixed bin number is floor(bins (x - low) / (high - low)) + 1, and its fixed bin size
    floor(x / width) + 1. Values beyond the lesion's bins take the nearest.
    """
    if bin_width is None:
        return _levels(suv, low, bins, high - low or np.inf, bins), bins
    top = int(max(high, 0) / bin_width) + 1
    if top > MAX_LEVELS:
        raise StudyError(
            f"a bin_width of {bin_width:g} gives {top} grey levels up to SUV {high:.3g}, and the "
            f"limit is {MAX_LEVELS}. Use a wider bin."
        )
    return _levels(suv, 0.0, 1, float(bin_width), top), top


@compiled
def _levels(suv: np.ndarray, low: float, bins: int, span: float, top: int) -> np.ndarray:
    levels = np.empty(suv.size, np.int16)
    for v in range(suv.size):
        below = min(max(bins * (suv[v] - low) / span, 0.0), top - 1.0)
        levels[v] = np.int32(below) + 1
    return levels
