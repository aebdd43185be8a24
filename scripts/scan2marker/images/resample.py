"""Moves values between grids by their world coordinates."""

from collections.abc import Callable

import numpy as np
from nibabel.affines import apply_affine, from_matvec
from scipy import ndimage

from scan2marker.errors import ScanRejected
from scan2marker.images.image import Image, translation

# From world points of one space, a row each, to those of another.
Mapping = Callable[[np.ndarray], np.ndarray]

FWHM_PER_SIGMA = float(np.sqrt(8 * np.log(2)))
# Ties go to one side of the world, not of the array, so that axis order changes nothing.
TIE_BREAK_MM = np.array([1.3e-3, 1.1e-3, 0.7e-3])


def sample(image: Image, points: np.ndarray, order: int = 1) -> np.ndarray:
    """A volume's values at world points; 0 beyond its outer faces. Order 0 keeps the type."""
    voxels = apply_affine(np.linalg.inv(image.affine), points)
    if order == 0:
        voxels += np.linalg.solve(image.affine[:3, :3], TIE_BREAK_MM)
    inside = ((voxels >= -0.5) & (voxels < np.array(image.shape) - 0.5)).all(axis=1)
    values = np.zeros(len(points), image.data.dtype if order == 0 else np.float32)
    values[inside] = ndimage.map_coordinates(
        image.data, voxels[inside].T, output=values.dtype, order=order, mode="nearest"
    )
    return values


def resample(image: Image, grid: Image, mapping: Mapping | None = None, order: int = 1) -> Image:
    """A volume on the voxels of `grid`. `mapping` leads from the grid's world to the image's."""
    if mapping is None and image.same_grid(grid):
        return grid.like(image.data if order == 0 else image.data.astype(np.float32))
    if mapping is None and order == 0:  # needs no array of points
        matrix = np.linalg.inv(image.affine) @ translation(TIE_BREAK_MM) @ grid.affine
        data = ndimage.affine_transform(
            image.data, matrix, output_shape=grid.shape, order=0, mode="grid-constant"
        )
        return grid.like(data)
    points = grid.points()
    values = sample(image, mapping(points) if mapping else points, order)
    return grid.like(values.reshape(grid.shape))


def resample_labels(
    labels: Image, grid: Image, mapping: Mapping | None = None, name: str = "the mask"
) -> Image:
    """Labels or a mask by nearest neighbour. Labels that all miss the grid reject the scan."""
    moved = resample(labels, grid, mapping, order=0)
    if labels.data.any() and not moved.data.any():
        raise ScanRejected(f"{name} does not overlap the image in world coordinates")
    return moved


def smooth(image: Image, fwhm_mm: float | np.ndarray) -> Image:
    sigma = fwhm_mm / FWHM_PER_SIGMA / image.spacing
    return image.like(ndimage.gaussian_filter(image.data, sigma, output=np.float32))


def coarsened(image: Image, spacing_mm: float) -> Image:
    """The volume with no voxel side much under `spacing_mm`, smoothed against aliasing."""
    step = np.maximum(spacing_mm / image.spacing, 1)
    shape = np.maximum(np.round(np.array(image.shape) / step), 1).astype(int)
    blurred = smooth(image, image.spacing * np.sqrt(step**2 - 1))
    offset = (np.array(image.shape) - 1 - (shape - 1) * step) / 2
    data = ndimage.affine_transform(
        blurred.data, np.diag(step), offset, tuple(shape), order=1, mode="nearest"
    )
    return Image(data, image.affine @ from_matvec(np.diag(step), offset))
