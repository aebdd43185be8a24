"""Masks from intensity and shape alone."""

import numpy as np
from scipy import ndimage

from scan2marker.errors import ScanRejected
from scan2marker.images.image import Image


def foreground(values: np.ndarray) -> np.ndarray:
    """Above half the median of what is above it: AFNI's clip level, which ignores a bright tail."""
    level = float(values.mean())
    if not 0 < level < values.max():
        raise ScanRejected("the image is blank, or has no positive mean")
    for _ in range(10):
        level = float(np.median(values[values > level])) / 2
    return values > level


def grown(mask: Image, mm: float) -> np.ndarray:
    """Dilated by a ball, or eroded for a negative radius. The image's faces erode nothing."""
    if mm < 0:
        return ~grown(mask.like(~mask.data), -mm)
    if not mask.data.any():
        return mask.data
    return ndimage.distance_transform_edt(~mask.data, sampling=mask.spacing) <= mm


def largest_part(mask: np.ndarray) -> np.ndarray:
    parts, count = ndimage.label(mask)
    if count == 0:
        raise ScanRejected("no brain was found in the image")
    return parts == 1 + np.bincount(parts.ravel())[1:].argmax()


def head_of(t1w: Image) -> np.ndarray:
    return largest_part(ndimage.binary_opening(foreground(t1w.data)))


def dice(first: np.ndarray, second: np.ndarray) -> float:
    return float(2 * (first & second).sum() / (first.sum() + second.sum()))


def epi_brain(image: Image) -> np.ndarray:
    """The brain in an echo-planar volume, where the skull is dark and the scalp is thin."""
    bright = ndimage.binary_fill_holes(foreground(image.data))
    reach = max(7.0, 1.5 * image.spacing.max())
    core = largest_part(grown(image.like(bright), -reach))
    return ndimage.binary_fill_holes(grown(image.like(core), reach + 2) & bright)
