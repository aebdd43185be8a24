"""Finds flipped or swapped gradient axes from the data (Jeurissen et al. 2014).

Wrong axes turn the tensors away from the bundles that they lie in, so streamlines end sooner.
doi:10.1016/j.media.2014.05.012
"""

from itertools import permutations
from pathlib import Path

import numpy as np

from scan2marker.dwi.series import Series, changed_axes
from scan2marker.dwi.tensor import Tensors
from scan2marker.errors import ScanRejected, StudyError

SEEDS = 1000
LONGEST_MM = 100
# In real scans the right axes win by a factor of about 2.
CLEARLY_LONGER = 1.25
# The best change over the median one: 2 or more in real scans, and about 1.2 with shuffled vectors.
COHERENT = 1.4
# Negating every axis changes nothing, so one negated axis covers two.
CHANGES = [
    ",".join("-" * (row == negated) + axis for row, axis in enumerate(order))
    for order in permutations("xyz")
    for negated in (None, 0, 1, 2)
]


def check_axes(
    series: Series, mask: np.ndarray, tensors: Tensors, bvec: Path, applied: str = "x,y,z"
) -> None:
    """Wrong axes stop the study, as other scans will share them. A poor scan is only excluded.

    `applied` is the change already made on reading; the message speaks of the file itself.
    """
    lengths = streamline_lengths(series, mask, tensors, applied)
    if max(lengths.values()) < COHERENT * np.median(list(lengths.values())):
        raise ScanRejected(
            "its tensors form no bundles, however the gradient axes are turned: look for noise, "
            f"lost signal, or vectors in {bvec.name} that are not these volumes'. "
            "`trust_gradients` keeps the scan"
        )
    strong = tensors.direction[tensors.fa >= 0.5 * tensors.single_fibre_fa()]
    if np.linalg.eigvalsh(strong.T @ strong)[1] < 0.1 * len(strong):
        # All fibres are parallel: a swap wins whenever the sample is wider than it is long.
        lengths = {change: length for change, length in lengths.items() if not _swaps(change)}
    supplied = _mean_length(series, mask, tensors, np.eye(3))
    longest = max(lengths.values())
    if longest <= CLEARLY_LONGER * supplied:
        return
    # In a flat phantom some changes look alike. The simplest of those comes first.
    best = [change for change, length in lengths.items() if length >= 0.93 * longest]
    best = [change for change in best if _swaps(change) == _swaps(best[0])]
    raise StudyError(
        f"{bvec}: {' or '.join(map(_describe, best))}: streamlines are {supplied:.0f} mm long as "
        f"supplied and {longest:.0f} mm when that is mended. If all scans are alike, set "
        f'`gradient_axes: "{max(best, key=lengths.__getitem__)}"`; otherwise put that in a '
        "`{column}` for it, or mend the file. To go on as it is, list the participant under "
        "`trust_gradients` or `exclude`."
    )


def streamline_lengths(
    series: Series, mask: np.ndarray, tensors: Tensors, applied: str = "x,y,z"
) -> dict[str, float]:
    """The mean length of tensor streamlines, in mm, under each change to the file's axes."""
    to_file = (series.from_file @ changed_axes(applied)).T
    return {
        change: _mean_length(
            series, mask, tensors, series.from_file @ changed_axes(change) @ to_file
        )
        for change in CHANGES
    }


def _swaps(change: str) -> bool:
    return change.replace("-", "") != "x,y,z"


def _describe(change: str) -> str:
    if _swaps(change):
        return f"the gradient axes are swapped ({change})"
    if "-" not in change:
        return "the gradient axes are right without `gradient_axes`"
    return f"the gradients' {change[change.index('-') + 1]} axis is flipped"


def _mean_length(series: Series, mask: np.ndarray, tensors: Tensors, turn: np.ndarray) -> float:
    scale = tensors.single_fibre_fa()
    # A border of voxels without a direction stops streamlines at the image's faces.
    numbers = np.full(np.add(mask.shape, 2), -1, np.int32)
    numbers[1:-1, 1:-1, 1:-1][mask] = np.where(tensors.fa >= 0.3 * scale, np.arange(mask.sum()), -1)
    strong = np.flatnonzero(tensors.fa >= 0.5 * scale)
    seeds = strong[np.linspace(0, len(strong) - 1, min(SEEDS, len(strong))).astype(int)]
    positions = np.tile(np.argwhere(mask)[seeds] + 1.5, (2, 1))
    headings = np.vstack([tensors.direction[seeds], -tensors.direction[seeds]]) @ turn.T
    step, total = series.image.spacing.min() / 2, 0
    for _ in range(int(LONGEST_MM / step)):
        positions = positions + headings * (step / series.image.spacing)
        voxels = numbers[tuple(positions.astype(int).T)]
        directions = tensors.direction[voxels] @ turn.T
        cosines = np.einsum("ij,ij->i", directions, headings)
        going = (voxels >= 0) & (np.abs(cosines) > np.cos(np.radians(45)))
        positions, headings = positions[going], (directions * np.sign(cosines)[:, None])[going]
        total += len(positions)
    return float(step * total / len(seeds))
