"""Lesions with no operator (Stefano et al. 2020).

From the hottest voxel a rough region is grown in its slice and refined by the active contour, which
then marches up and down until a slice is free of disease. The next hottest local maximum starts the
next lesion. Two things are ours: levels are measured above the background, so that a faint lesion
does not flood the brain, and the contour settles once more in 3D, which trims the end slices.
"""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from scan2marker.errors import ScanRejected
from scan2marker.images.boxes import Slices, bounds, corner, widened
from scan2marker.images.image import Image
from scan2marker.pet.contour import evolve, neighbourhood
from scan2marker.study.pet_method import Segmentation

AIR_SUV = 0.2
DENOISE_PIXELS = 0.8
MOST_SEEDS = 50
MOST_HOT_ML = 500
REACH_MM = 10
CORE_MM = 4
_MARGIN = np.array([16, 16, 6])  # voxels that the 3D step may add round the marched region
_TOUCHING = np.ones((3, 3, 3), dtype=bool)


@dataclass(frozen=True)
class Tissue:
    """The background: the median SUV over the body, and a robust SD."""

    level: float
    spread: float


@dataclass(frozen=True)
class Lesions:
    labels: np.ndarray
    """1 for the lesion with the highest SUV, 2 for the next; 0 elsewhere."""
    unfinished: bool = False
    """Whether seeds were left after MOST_SEEDS."""


def segment(suv: Image, settings: Segmentation, search: np.ndarray | None = None) -> Lesions:
    """The lesions within `search` of a finite image whose third axis crosses the slices."""
    labels = np.zeros(suv.shape, dtype=np.int32)
    allowed = np.ones(suv.shape, dtype=bool) if search is None else search
    hot = _hot_spots(suv, allowed, settings)
    if not hot.any():
        return Lesions(labels)
    if search is None and (millilitres := hot.sum() * suv.spacing.prod() / 1000) > MOST_HOT_ML:
        raise ScanRejected(
            f"{millilitres:.0f} mL reach SUV {settings.min_suv:g}, so normal uptake would pass for "
            "a lesion: give a `search` mask or a `mask`"
        )
    tissue = normal_tissue(suv.data)
    smooth = ndimage.gaussian_filter(suv.data, DENOISE_PIXELS, axes=(0, 1), output=np.float32)
    # However faint a lesion, it cannot run far into healthy tissue.
    allowed = allowed & ndimage.maximum_filter(
        hot, 2 * np.ceil(REACH_MM / suv.spacing).astype(int) + 1
    )
    found, tried, unfinished = np.zeros(suv.shape, dtype=bool), 0, False
    for seed in map(tuple, _seeds(smooth, hot)):
        if found[seed] or smooth[seed] <= tissue.level:
            continue
        if unfinished := tried == MOST_SEEDS:
            break
        tried += 1
        box, lesion = _delineate(suv.like(smooth), allowed, seed, tissue, settings)
        # A contour that shrinks to its seed has found a speck, unless nothing is hotter.
        if tried == 1 or np.count_nonzero(lesion) > 1:
            found[box] |= lesion
    if found.any():
        # Parts of an uneven lesion have seeds of their own, and are one lesion when they touch.
        box = bounds(found)
        parts = ndimage.label(found[box], _TOUCHING)[0]
        ranks = np.argsort([0, *hottest_first(suv.data[box], parts)])
        labels[box] = ranks[parts]
    return Lesions(labels, unfinished)


def normal_tissue(suv: np.ndarray) -> Tissue:
    body = suv[suv >= min(AIR_SUV, suv.max() / 10)]
    level = float(np.median(body))
    return Tissue(level, 1.4826 * float(np.median(np.abs(body - level))))


def hottest_first(suv: np.ndarray, labels: np.ndarray) -> list[int]:
    """The labels present, by falling SUVmax."""
    values, owners = suv[labels > 0], labels[labels > 0]
    present = np.unique(owners)
    return present[np.argsort(-ndimage.maximum(values, owners, present), kind="stable")].tolist()


def _hot_spots(suv: Image, search: np.ndarray, settings: Segmentation) -> np.ndarray:
    """Voxels at `min_suv` or above, without the specks that noise makes."""
    hot = search & (suv.data >= settings.min_suv)
    if hot.any():
        box = bounds(hot)
        spots = ndimage.label(hot[box])[0]
        millilitres = np.bincount(spots.ravel()) * suv.spacing.prod() / 1000
        hot[box] &= (millilitres >= settings.min_volume)[spots]
    return hot


def _seeds(smooth: np.ndarray, hot: np.ndarray) -> np.ndarray:
    """Local maxima among the hot voxels, highest first."""
    box = bounds(hot)
    values = np.where(hot[box], smooth[box], -np.inf)
    peaks = hot[box] & (values == ndimage.maximum_filter(values, size=3))
    order = np.argsort(-values[peaks], kind="stable")
    return np.argwhere(peaks)[order] + corner(box)


def _delineate(
    smooth: Image, search: np.ndarray, seed: tuple, tissue: Tissue, settings: Segmentation
) -> tuple[Slices, np.ndarray]:
    """A box, and the seed's lesion in it."""
    image = smooth.data
    background, contrast = tissue.level, image[seed] - tissue.level
    # Below the floor, the contour would follow noise or the healthy cortex.
    floor = background + np.clip(2.5 * tissue.spread, 0.1 * contrast, 0.6 * contrast)

    def settle(
        where: Slices, start: np.ndarray, offsets: np.ndarray, ceiling: float = np.inf
    ) -> np.ndarray:
        values = np.minimum(image[where], ceiling, order="C", dtype=np.float32)
        allowed = np.ascontiguousarray(search[where] & (values > floor))
        return evolve(values, np.ascontiguousarray(start), allowed, offsets)

    def plane(z: int) -> Slices:
        return np.s_[:, :, z : z + 1]

    x, y, z0 = seed
    disc, marched = neighbourhood(settings.radius, 0), np.zeros(image.shape, dtype=bool)
    above = search[plane(z0)] & (
        image[plane(z0)] >= max(floor, background + settings.grow * contrast)
    )
    first = settle(plane(z0), _part_with(above, (x, y, 0)), disc)
    first[x, y] = True
    marched[plane(z0)] = first
    diseased = background + settings.stop * (image[plane(z0)][first].mean() - background)
    for slices in range(z0 + 1, image.shape[2]), range(z0 - 1, -1, -1):
        region = first
        for z in slices:
            region = settle(plane(z), region, disc)
            if not region.any() or image[plane(z)][region].mean() < diseased:
                break
            marched[plane(z)] = region

    box = widened(bounds(marched), _MARGIN)
    centre = tuple(seed - corner(box))
    # Hot parts of an uneven lesion would pull the contour in, so they are levelled to its core.
    depth = ndimage.distance_transform_edt(marched[box], sampling=smooth.spacing)
    core = image[box][depth >= min(CORE_MM, depth.max())]
    settled = settle(
        box, marched[box], neighbourhood(settings.radius + 2, 2), float(np.median(core))
    )
    settled[centre] = True
    return box, _part_with(settled, centre)


def _part_with(mask: np.ndarray, voxel: tuple) -> np.ndarray:
    parts = ndimage.label(mask)[0]
    return parts == parts[voxel]
