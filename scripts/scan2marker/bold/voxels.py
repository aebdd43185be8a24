"""A run's brain voxels as one matrix, gathered a volume at a time, and what is read off it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from nibabel.affines import apply_affine
from scipy import sparse

from scan2marker.images.image import Image
from scan2marker.images.resample import FWHM_PER_SIGMA

BLOCK = 8192


@dataclass(frozen=True)
class Voxels:
    grid: Image
    index: np.ndarray
    """Each column's place in a volume flattened in the file's order."""
    values: np.ndarray
    """Volumes by voxels, float32. Voxels that are not usable hold 0."""
    smoothed: np.ndarray
    """The same array as `values` where there is no smoothing."""
    usable: np.ndarray
    """Finite in every volume, and not constant."""

    def image(self, values: np.ndarray) -> Image:
        flat = np.zeros(np.prod(self.grid.shape), values.dtype)
        flat[self.index] = values
        return self.grid.like(flat.reshape(self.grid.shape, order="F"))

    def within(self, volume: np.ndarray) -> np.ndarray:
        """A volume's value at each column."""
        return volume.ravel(order="F")[self.index]

    def points(self) -> np.ndarray:
        voxels = np.column_stack(np.unravel_index(self.index, self.grid.shape, order="F"))
        return apply_affine(self.grid.affine, voxels)

    def blocks(self) -> Iterator[slice]:
        """Columns in pieces, so that no temporary is as large as the run."""
        return (slice(start, start + BLOCK) for start in range(0, len(self.index), BLOCK))

    def means(self, members: sparse.csr_array, smoothed: bool = True) -> np.ndarray:
        """Volumes by regions, summed in float64; missing for a region with no usable voxel."""
        members = sparse.csr_array(members.multiply(self.usable), dtype=np.float64)
        sizes = members.sum(axis=1)
        values = self.smoothed if smoothed else self.values
        sums = np.array([members @ volume for volume in values])
        return sums / np.where(sizes > 0, sizes, np.nan)


def gather(
    volumes: Iterable[np.ndarray], count: int, mask: Image, smoothing_mm: float = 0
) -> Voxels:
    index = np.flatnonzero(mask.data.ravel(order="F"))
    values = np.empty((count, len(index)), np.float32)
    smoothed = np.empty_like(values) if smoothing_mm else values
    low = np.full(len(index), np.inf, np.float32)
    high = -low
    for row, volume in enumerate(volumes):
        np.take(volume.ravel(order="F"), index, out=values[row], mode="clip")
        np.minimum(low, values[row], out=low)
        np.maximum(high, values[row], out=high)
        if smoothing_mm:
            smoothed[row] = _smoothed(volume, smoothing_mm / mask.spacing).ravel(order="F")[index]
    usable = np.isfinite(low) & np.isfinite(high) & (high > low)
    values[:, ~usable] = 0
    return Voxels(mask, index, values, smoothed, usable)


def _smoothed(volume: np.ndarray, fwhm_voxels: np.ndarray) -> np.ndarray:
    """Over the finite voxels alone, or a NaN in one volume would be a dip in all its neighbours."""
    from scan2marker.images.kernels import blur  # numba costs a job 0.2 s

    finite, sigma = np.isfinite(volume), fwhm_voxels / FWHM_PER_SIGMA
    if finite.all():
        return blur(volume, sigma)
    return blur(np.where(finite, volume, 0), sigma) / np.maximum(blur(finite, sigma), 1e-6)
