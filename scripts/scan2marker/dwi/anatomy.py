"""Registers the diffusion image to the T1w, which undoes distortion, and either to the template."""

from dataclasses import dataclass

import numpy as np
from nibabel.affines import apply_affine
from scipy import ndimage

from scan2marker.dwi.mask import COIL_MM, flattened
from scan2marker.dwi.series import Series
from scan2marker.errors import ScanRejected
from scan2marker.images.boxes import widened
from scan2marker.images.image import Image, translation
from scan2marker.images.masks import dice, grown, head_of
from scan2marker.images.registration import AFFINE, RIGID, SYN, Stage, Transform, register
from scan2marker.images.resample import coarsened, resample
from scan2marker.images.template import SPACING_MM, crown, mni_template, plausible

TO_T1W = Stage("Rigid[0.2]", "100x50x15", "4x2x1", "4x2x0")
# Farther apart than this, the two headers are not of one session.
SAME_SESSION_MM = 20
SCALP_MM, CAP_MM = 10, 60
LEAST_OVERLAP = 0.8


@dataclass(frozen=True)
class TemplateFit:
    transform: Transform
    """The template is the fixed image."""
    overlap: float
    """Dice's coefficient of the two brains, where the scan has data."""


def t1_like(series: Series, brain: np.ndarray) -> Image:
    """The mean attenuation: fluid is dark, white matter bright, and the coil's field cancels."""
    ratio = series.mean_weighted().data / np.maximum(series.mean_b0().data, 1e-20) * brain
    return series.image.like(np.minimum(ratio, np.quantile(ratio[brain], 0.99), dtype=np.float32))


def fill_lesions(image: Image, lesion: np.ndarray) -> Image:
    """Each lesion takes the brightness of the white matter round it (after Battaglini et al. 2012).

    That is the upper quartile of its rim, since a rim also touches ventricles and cortex.
    """
    lesions, _ = ndimage.label(lesion, np.ones((3, 3, 3)))
    filled, reach = image.data.copy(), int(np.ceil(3 / image.spacing.min()))
    for number, tight in enumerate(ndimage.find_objects(lesions), 1):
        box = widened(tight, reach)
        inside = lesions[box] == number
        rim = ndimage.binary_dilation(inside, iterations=reach) & ~lesion[box]
        if rim.any():
            filled[box][inside] = np.quantile(image.data[box][rim], 0.75)
    return image.like(filled)


def align_t1w(contrast: Image, brain: np.ndarray, t1w: Image) -> np.ndarray:
    """The rigid matrix from the diffusion image's world to the T1w's."""
    t1w = coarsened(t1w, SPACING_MM)
    scalp, cortex = crown(t1w.points(head_of(t1w)), CAP_MM), crown(contrast.points(brain), CAP_MM)
    shift = scalp - [0, 0, SCALP_MM] - cortex
    start = translation(shift * (np.linalg.norm(shift) > SAME_SESSION_MM))
    near = contrast.like(grown(contrast.like(brain), 3))
    return register(_coarse(contrast), t1w, [TO_T1W], start, near).matrix


def undistort(contrast: Image, usable: np.ndarray, t1w: Image, axis: int) -> np.ndarray:
    """For each voxel, how many voxels along `axis` the scanner displaced its tissue.

    `t1w` is on the same grid. Only the phase-encoding axis may deform (Wang et al. 2017).
    """
    # ANTs restricts along the world's axes, so it is given a world aligned with the voxels.
    upright = np.diag([*contrast.spacing, 1.0])
    fixed, moving = (_coarse(Image(image.data, upright)) for image in (t1w, contrast))
    only = ("--restrict-deformation", "x".join(str(int(i == axis)) for i in range(3)))
    stage = Stage("SyN[0.4,4,0.5]", "20x15", "2x1", "2x0", "None", only)
    transform = register(fixed, moving, [stage], fixed_mask=Image(usable, upright))
    points = Image(usable, upright).points()
    shifts = (transform.to_moving(points) - points)[:, axis] / contrast.spacing[axis]
    return shifts.reshape(contrast.shape)


def fit_template(image: Image, brain: np.ndarray, scanned: np.ndarray) -> TemplateFit:
    """`image` has T1 contrast. Where `scanned` is false it is unknown, not empty."""
    template = mni_template()
    stripped = image.like((flattened(image, brain, 2 * COIL_MM) * brain).astype(np.float32))
    ours, theirs = image.points(brain), template.brain.points(template.brain.data)
    start, valid = translation(crown(ours, CAP_MM) - crown(theirs, CAP_MM)), image.like(scanned)
    transform = register(template.t1w, stripped, [RIGID, AFFINE, SYN], start, None, valid)
    # The affine part alone is judged: a warp can press any blob into the template's outline.
    expected = resample(template.brain, image, Transform(transform.matrix).to_fixed, 0).data
    if (overlap := dice(expected & scanned, brain)) < LEAST_OVERLAP:
        raise ScanRejected(
            f"template registration failed (Dice {overlap:.2f}); check the header and the mask, "
            "or give a parcellation"
        )
    return TemplateFit(plausible(transform), overlap)


def displaced(grid: Image, shifts: np.ndarray, axis: int, points: np.ndarray) -> np.ndarray:
    """Where the scanner put the tissue of these world points."""
    voxels = apply_affine(np.linalg.inv(grid.affine), points).T
    moved = ndimage.map_coordinates(shifts, voxels, order=1, mode="nearest")
    return points + moved[:, None] * grid.affine[:3, axis]


def _coarse(image: Image) -> Image:
    """Distortion is smooth, and ANTs' time grows with the voxels."""
    return coarsened(image, 3.0)
