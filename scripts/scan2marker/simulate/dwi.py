"""Diffusion scans of a small made-up brain whose bundles are known.

Tubes of white matter join eight regions through grey matter, inside a shell of fluid. The signal
is summed from each tissue's share of a voxel, and shares no code with the analysis.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from nibabel.affines import from_matvec
from scipy.spatial import KDTree

from scan2marker.images.image import Image
from scan2marker.images.nifti import write_image

SHAPE, VOXEL_MM = (34, 40, 22), 2.5
SEMI_AXES_MM = np.array([37.0, 45.0, 23.0])
TUBE_MM, REGION_MM = 4.5, 7.0
STICK_SHARE = 0.6
CENTRES = {
    "left frontal": (-18, 27, 0),
    "right frontal": (18, 27, 0),
    "left parietal": (-25, -4, 7),
    "right parietal": (25, -4, 7),
    "left occipital": (-15, -31, 0),
    "right occipital": (15, -31, 0),
    "anterior midline": (0, 12, -10),
    "posterior midline": (0, -20, 12),
}
# Each is a quadratic Bézier curve from one region, towards a point, to another.
BUNDLES = {
    "left frontal--right frontal": (0, 36, 12),
    "left parietal--right parietal": (0, 0, -4),
    "left occipital--right occipital": (0, -34, -12),
    "left frontal--left occipital": (-17, 0, -18),
    "right frontal--right occipital": (17, 0, -18),
    "anterior midline--posterior midline": (0, -2, 3),
}
WEAKENED = "left parietal--right parietal"


@dataclass(frozen=True)
class SimulatedDwi:
    image: Image
    bvals: np.ndarray
    vectors: np.ndarray
    """In world axes."""
    labels: Image
    """The region at place k of CENTRES has label k + 1."""

    def write(self, stem: Path) -> None:
        """STEM.nii.gz, STEM.bval and STEM.bvec."""
        stem.parent.mkdir(parents=True, exist_ok=True)
        write_image(self.image.like(self.image.data.round().astype(np.int16)), f"{stem}.nii.gz")
        np.savetxt(f"{stem}.bval", self.bvals[None], "%g")
        np.savetxt(f"{stem}.bvec", (self.vectors * [-1, 1, 1]).T, "%.6f")  # FSL negates x here


def simulate_dwi(
    seed: int,
    strengths: dict[str, float] | None = None,
    shells: tuple[int, ...] = (2000,),
    directions: int = 30,
    snr: float = 40,
) -> SimulatedDwi:
    """`strengths` scales the axons' share of the bundles named; other tissue takes their place."""
    bvals = np.concatenate([np.zeros(2), np.repeat(shells, directions)])
    spread = spiral(directions * len(shells))
    vectors = np.vstack([np.zeros((2, 3)), *(spread[i :: len(shells)] for i in range(len(shells)))])
    labels, brain, fluid, tubes = _geometry()

    crowding = np.maximum(sum(share for share, _ in tubes.values()), 1)
    signal, white = np.zeros((len(brain), len(bvals))), np.zeros(len(brain))
    for name, (share, tangents) in tubes.items():
        inside = share > 0
        along = (tangents[inside] @ vectors.T) ** 2
        axons = STICK_SHARE * (strengths or {}).get(name, 1.0)
        sticks, hindered = np.exp(-bvals * 1.7e-3 * along), 0.51e-3 + 1.19e-3 * along
        tissue = axons * sticks + (1 - axons) * np.exp(-bvals * hindered)
        signal[inside] += (share / crowding)[inside, None] * tissue
        white += share / crowding
    signal += np.outer(1.2 * brain * (1 - fluid) * (1 - white), np.exp(-bvals * 0.9e-3))
    signal += np.outer(2 * brain * fluid * (1 - white), np.exp(-bvals * 3e-3))

    noise = np.random.default_rng(seed).normal(0, 1 / snr, (2, *signal.shape))
    magnitude = 1000 * np.hypot(signal + noise[0], noise[1])
    return SimulatedDwi(
        labels.like(magnitude.reshape(*SHAPE, -1).astype(np.float32)), bvals, vectors, labels
    )


def write_dwi_cohort(folder: Path, patients: dict[str, bool], seed: int) -> None:
    """Raw BIDS, with one parcellation.nii.gz and regions.tsv. Patients keep 60% of WEAKENED."""
    rng = np.random.default_rng(seed)
    for subject, is_patient in patients.items():
        strengths = dict(zip(BUNDLES, rng.normal(1, 0.06, len(BUNDLES)), strict=True))
        strengths[WEAKENED] *= 0.6 if is_patient else 1.0
        name = f"sub-{subject.removeprefix('sub-')}"
        simulate_dwi(int(rng.integers(2**31)), strengths).write(
            folder / name / "dwi" / f"{name}_dwi"
        )
    write_parcellation(folder)


def write_parcellation(folder: Path) -> None:
    write_image(_geometry()[0], folder / "parcellation.nii.gz")
    rows = "".join(f"{label}\t{name}\n" for label, name in enumerate(CENTRES, 1))
    (folder / "regions.tsv").write_text(f"id\tname\n{rows}")


def spiral(count: int) -> np.ndarray:
    """Unit vectors spread evenly over orientations, in alternate hemispheres."""
    steps = np.arange(count)
    z, turn = (steps + 0.5) / count, steps * np.pi * (3 - np.sqrt(5))
    ring = np.sqrt(1 - z**2)
    signs = np.where(steps // 3 % 2, -1, 1)[:, None]
    return signs * np.column_stack([ring * np.cos(turn), ring * np.sin(turn), z])


@cache
def _geometry() -> tuple[Image, np.ndarray, np.ndarray, dict[str, tuple[np.ndarray, np.ndarray]]]:
    """Labels; each voxel's share of brain, and of fluid in that; each tube's share and tangent."""
    affine = from_matvec(VOXEL_MM * np.eye(3), -VOXEL_MM * (np.array(SHAPE) - 1) / 2)
    labels = Image(np.zeros(SHAPE, np.int16), affine)
    points = labels.points()

    def within(depth_mm: np.ndarray) -> np.ndarray:
        return np.clip(0.5 + depth_mm / VOXEL_MM, 0, 1)

    distances, nearest = KDTree(list(CENTRES.values())).query(points)
    labels.data.reshape(-1)[:] = (nearest + 1) * (distances <= REGION_MM)
    depth = (1 - np.linalg.norm(points / SEMI_AXES_MM, axis=1)) * SEMI_AXES_MM.mean()
    ventricles = np.linalg.norm((np.abs(points) - [9, 12, 8]) / [1, 1.5, 1], axis=1)
    fluid = np.maximum(within(-depth), within(4 - ventricles) * (points[:, 1:] > 0).all(axis=1))

    t, tubes = np.linspace(0, 1, 200)[:, None], {}
    for name, pull in BUNDLES.items():
        start, end = (np.array(CENTRES[region]) for region in name.split("--"))
        curve = (1 - t) ** 2 * start + 2 * t * (1 - t) * np.array(pull) + t**2 * end
        tangents = np.gradient(curve, axis=0)
        tangents /= np.linalg.norm(tangents, axis=1, keepdims=True)
        distances, nearest = KDTree(curve).query(points, distance_upper_bound=2 * TUBE_MM)
        tubes[name] = within(TUBE_MM - distances), tangents[np.minimum(nearest, len(t) - 1)]
    return labels, within(depth + 3), fluid, tubes
