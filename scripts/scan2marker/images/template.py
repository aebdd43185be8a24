"""The MNI152 2009a template that nilearn ships (Fonov 2011), and a scan's way to it."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Literal

import numpy as np
from nibabel.affines import apply_affine, from_matvec
from nibabel.eulerangles import euler2mat
from scipy import ndimage

from scan2marker.errors import ScanRejected
from scan2marker.images.image import Image, translation
from scan2marker.images.masks import epi_brain, grown, head_of
from scan2marker.images.nifti import read_volume
from scan2marker.images.registration import (
    AFFINE,
    FINE_RIGID,
    RIGID,
    SYN,
    Stage,
    Transform,
    register,
    without_bias,
)
from scan2marker.images.resample import coarsened, resample, resample_labels, sample

SPACING_MM = 2.0
# From the scalp's top down to the brain's centre of mass, and to below the cerebellum.
CROWN_TO_CENTRE_MM = 82
CROWN_TO_NECK_MM = 180
# An EPI has little contrast and a cut-off base, so its size is found first, with longer steps.
DIRECT_STAGES = [
    Stage("Similarity[1]", "200x50", "4x2", "4x2"),
    Stage("Affine[0.3]", "200x100", "4x2", "4x2"),
]


@dataclass(frozen=True)
class Template:
    """Volumes on one 2 mm grid. Tissues are probabilities."""

    t1w: Image
    brain: Image
    grey: Image
    white: Image
    csf: Image

    @property
    def epi(self) -> Image:
        """The tissues in the order of brightness that T2 weighting gives them."""
        return self.t1w.like(0.62 * self.white.data + 0.8 * self.grey.data + self.csf.data)


@cache
def mni_template() -> Template:
    def load(kind: str) -> Image:
        name = f"datasets/data/mni_icbm152_{kind}_tal_nlin_sym_09a_converted.nii.gz"
        fine = read_volume(str(files("nilearn") / name))
        x, y, z = (size // 2 * 2 for size in fine.shape)
        corners = (fine.data[i:x:2, j:y:2, k:z:2] for i, j, k in np.ndindex(2, 2, 2))
        mean = sum(corners, np.float32(0)) / (8 * fine.data.max())
        return Image(np.asarray(mean), fine.affine @ from_matvec(2 * np.eye(3), np.full(3, 0.5)))

    t1w, grey, white = load("t1"), load("gm"), load("wm")
    brain = ndimage.binary_fill_holes(t1w.data > 0.2)
    csf = np.clip(1 - grey.data - white.data, 0, 1) * brain
    volumes = (t1w.data, brain, grey.data * brain, white.data * brain, csf)
    return Template(*(t1w.like(volume).cropped(brain, 12) for volume in volumes))


@dataclass(frozen=True)
class Normalisation:
    """The template is the fixed image: `resample(atlas, epi, to_epi.to_fixed)` warps an atlas."""

    to_epi: Transform
    epi: Image
    """At 2 mm or coarser and without its bias field, as is the T1w."""
    t1w: Image | None = None
    to_t1w: Transform | None = None


def normalise(
    epi: Image,
    t1w: Image | None = None,
    lesion: Image | None = None,
    kind: Literal["syn", "affine"] = "syn",
) -> Normalisation:
    """Registers a mean BOLD or b = 0 volume to the template, through the T1w if there is one.

    `lesion` lies in the T1w's world, or else in the EPI's, and takes no part in the cost.
    """
    template = mni_template()
    epi = evened(epi)
    brain = epi.like(epi_brain(epi))
    if t1w is None:
        return Normalisation(_directly(epi, brain, _healthy(epi, lesion), kind), epi)

    t1w, head, centre = _head(t1w)
    t1w = without_bias(t1w, head)
    healthy = _healthy(t1w, lesion)
    # The template has no skull. Its dark rim matches the fluid and bone round the brain.
    rim = template.brain.like(grown(template.brain, 4))
    start = translation(centre - _centre(template.brain))
    rough = plausible(register(template.t1w, t1w, [RIGID, AFFINE], start, rim, healthy))
    inside = resample(template.brain, t1w, rough.to_fixed, order=0)
    rigid = align(t1w, inside, epi, brain)
    # Either mask alone loses cortex: the template's where it fits badly, the EPI's in dropouts.
    kept = grown(inside, 2) | resample(brain, t1w, rigid.to_moving, order=0).data
    stripped = t1w.like(t1w.data * kept)
    last = [AFFINE, SYN] if kind == "syn" else [AFFINE]
    to_t1w = plausible(register(template.t1w, stripped, last, rough.matrix, None, healthy))
    return Normalisation(to_t1w.then(rigid.matrix), epi, t1w, to_t1w)


def _directly(epi: Image, brain: Image, healthy: Image | None, kind: str) -> Transform:
    template, stripped = mni_template(), epi.like(epi.data * brain.data)
    start = _pitched_start(template.brain, brain)
    rough = plausible(register(template.epi, stripped, DIRECT_STAGES, start, None, healthy))
    if kind == "affine":
        return rough
    # Above the sinuses and ear canals the signal ends before the brain does. That edge is left
    # out of the cost, or the warp would squeeze the lost regions into their neighbours.
    _, y, z = rough.to_fixed(epi.points()).T.reshape(3, *epi.shape)
    near = resample(template.brain.like(grown(template.brain, 6)), epi, rough.to_fixed, order=0)
    valid = ~((z < 0) & (y > -50) & near.data & ~grown(brain, -3))
    mask = epi.like(valid & healthy.data if healthy else valid)
    return register(template.epi, stripped, [SYN], rough.matrix, None, mask)


def evened(epi: Image) -> Image:
    """An EPI volume as `normalise` uses it."""
    epi = coarsened(epi.finite().canonical(), SPACING_MM)
    return without_bias(epi, epi_brain(epi))


def align(fixed: Image, fixed_brain: Image, moving: Image, moving_brain: Image) -> Transform:
    """Rigidly, between two images of one head. The masks give the start, and no false edges."""
    near = fixed_brain.like(grown(fixed_brain, 8)).cropped(fixed_brain.data, 8)
    start = translation(_centre(moving_brain) - _centre(fixed_brain))
    return register(fixed.cropped(fixed_brain.data, 8), moving, [FINE_RIGID], start, near)


def plausible(transform: Transform) -> Transform:
    """A transform from the template, unless no head has that size."""
    stretches = np.linalg.svd(transform.matrix[:3, :3], compute_uv=False)
    if stretches.min() < 0.6 or stretches.max() > 1.4:
        raise ScanRejected(
            f"registration failed: it scales the template by {stretches.min():.2f} to "
            f"{stretches.max():.2f}; check the header's voxel size and orientation"
        )
    return transform


def crown(points: np.ndarray, cap_mm: float) -> np.ndarray:
    """The top of a head or a brain, which scans cover more reliably than the bottom."""
    top = np.quantile(points[:, 2], 0.999)
    return np.append(points[points[:, 2] > top - cap_mm, :2].mean(axis=0), top)


def _pitched_start(fixed: Image, moving: Image) -> np.ndarray:
    """The nod and height at which two brain masks agree best, within the moving one's view.

    Heads differ most in pitch, and the optimiser alone does not recover 40 degrees of it.
    """
    points, inside = moving.points()[::7], moving.data.ravel()[::7]
    here, there = translation(-_centre(fixed)), translation(_centre(moving))
    starts = [
        there @ from_matvec(euler2mat(x=np.radians(pitch)), [0, 0, height]) @ here
        for pitch in (0, -10, 10, -20, 20, -30, 30, -40, 40)
        for height in (0, -6, 6, -12)
    ]

    def agreement(start: np.ndarray) -> float:
        return (sample(fixed, apply_affine(np.linalg.inv(start), points), 0) == inside).mean()

    return max(starts, key=agreement)


def _centre(mask: Image) -> np.ndarray:
    if not mask.data.any():
        raise ScanRejected("registration failed: the brain ended up outside the image")
    return mask.points(mask.data).mean(axis=0)


def _head(t1w: Image) -> tuple[Image, np.ndarray, np.ndarray]:
    """The image without neck and air, the head in it, and a first guess at the brain's centre."""
    t1w = coarsened(t1w.finite().canonical(), SPACING_MM)
    head = head_of(t1w)
    points = t1w.points(head)
    top = crown(points, CROWN_TO_CENTRE_MM)
    centre = top - [0, 0, CROWN_TO_CENTRE_MM]
    head[head] = top[2] - points[:, 2] < CROWN_TO_NECK_MM
    return t1w.cropped(head, 10), t1w.like(head).cropped(head, 10).data, centre


def _healthy(grid: Image, lesion: Image | None) -> Image | None:
    """All but the lesion and its border (Brett 2001, doi:10.1006/nimg.2001.0845)."""
    if lesion is None:
        return None
    damaged = resample_labels(lesion.like(lesion.data > 0), grid, name="the lesion mask")
    return grid.like(~grown(damaged, 4))
