"""Finds each baseline lesion at a second visit, by label or by its place in the head."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from nibabel.affines import apply_affine
from scipy.spatial import KDTree

from scan2marker.errors import ScanRejected
from scan2marker.images.image import Image, translation
from scan2marker.images.resample import coarsened, resample
from scan2marker.images.rigid import RigidAligner
from scan2marker.pet.segment import normal_tissue

LEAST_CORRELATION = 0.8
GONE = ("volume", "total_uptake")  # features that are zero once a lesion has vanished


@dataclass(frozen=True)
class Matches:
    labels: np.ndarray
    """The follow-up's lesions under their baseline labels; new ones are numbered after those."""
    new: list[int]


def align(baseline: Image, followup: Image) -> np.ndarray:
    """The rigid world matrix from a point at baseline to the same tissue at follow-up."""
    # Lesions change between visits, so they are flattened and healthy tissue steers.
    fixed, moving = (
        coarsened(i.like(np.clip(i.data / normal_tissue(i.data).level, 0, 1.5)), 4)
        for i in (baseline, followup)
    )
    centres = [np.average(i.points(), axis=0, weights=i.data.ravel()) for i in (fixed, moving)]
    # Fields of view that differ mislead the centres, so the scanner's own coordinates start too.
    starts = translation(centres[1] - centres[0]), np.eye(4)
    correlation, matrix = max((_refine(fixed, moving, s) for s in starts), key=lambda fit: fit[0])
    if correlation < LEAST_CORRELATION:
        raise ScanRejected(f"the visits could not be aligned (correlation {correlation:.2f})")
    return matrix


def _refine(fixed: Image, moving: Image, matrix: np.ndarray) -> tuple[float, np.ndarray]:
    """The correlation reached from a start, and the matrix."""

    def laid_on(grid: Image, image: Image) -> tuple[np.ndarray, np.ndarray]:
        mapping = partial(apply_affine, matrix)
        seen = resample(image.like(np.ones(image.shape, bool)), grid, mapping, order=0).data
        # Beyond the follow-up's field of view the images are made to agree.
        return np.where(seen, resample(image, grid, mapping).data, grid.data), seen

    coarse = coarsened(fixed, 8), coarsened(moving, 8)
    for grid, image in [coarse] * 3 + [(fixed, moving)] * 2:
        matrix = matrix @ RigidAligner(grid).estimate(laid_on(grid, image)[0])
    values, seen = laid_on(fixed, moving)
    if fixed.data[seen].sum() < 0.3 * min(fixed.data.sum(), moving.data.sum()):
        return 0.0, matrix
    with np.errstate(invalid="ignore"):
        return float(np.nan_to_num(np.corrcoef(fixed.data[seen], values[seen])[0, 1])), matrix


def carry(labels: Image, followup: Image, matrix: np.ndarray) -> np.ndarray:
    """A baseline mask on the follow-up's grid."""
    return resample(labels, followup, partial(apply_affine, np.linalg.inv(matrix)), order=0).data


def match(carried: np.ndarray, found: Image, baseline: list[int], by_label: bool) -> Matches:
    """Name the follow-up's lesions after the `baseline` ones, which lie at `carried`.

    Parts of a lesion that has split all take its label. A lesion that has merged with others is
    shared out by distance.
    """
    labels = np.zeros_like(found.data)
    new: list[int] = []
    present = np.unique(found.data[found.data > 0]).tolist()
    taken = set(present) & set(baseline) if by_label else set()
    for label in present:
        lesion = found.data == label
        overlapped = set(np.unique(carried[lesion]).tolist()) - {0}
        if label in taken:
            if overlapped and label not in overlapped:
                raise ScanRejected(
                    f"follow-up label {label} lies where baseline label {min(overlapped)} was; "
                    "number both masks alike, or set `match: overlap`"
                )
            labels[lesion] = label
        elif owners := sorted(overlapped - taken):
            sources = np.isin(carried, owners)
            nearest = KDTree(found.points(sources)).query(found.points(lesion))[1]
            labels[lesion] = carried[sources][nearest]
        else:
            new.append(max(baseline) + len(new) + 1)
            labels[lesion] = new[-1]
    return Matches(labels, new)


def percent_change(before: dict[str, float], after: dict[str, float]) -> dict[str, float]:
    """100 (after - before) / |before|; NaN where the baseline is zero."""
    return {
        name: 100 * ((after[name] - value) / abs(value)) if value else np.nan
        for name, value in before.items()
    }
