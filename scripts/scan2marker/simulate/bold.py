"""BOLD runs of the template's head, with planted connectivity, motion, drift and noise."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from nibabel.affines import apply_affine, from_matvec
from scipy import fft, linalg

from scan2marker.atlases.atlas import Atlas
from scan2marker.bold.confounds import framewise_displacement
from scan2marker.images.image import Image
from scan2marker.images.masks import grown
from scan2marker.images.nifti import write_image
from scan2marker.images.resample import resample, sample, smooth
from scan2marker.images.rigid import rigid_matrix, undo_motion
from scan2marker.images.template import mni_template
from scan2marker.io.confounds import FD, MOTION

TR = 2.0
BAND_HZ = (0.015, 0.07)
BRIGHTNESS = 1000
CENTRE = np.array([0.0, -18, 8])
FIELD_OF_VIEW_MM = np.array([176, 216, 176])


@dataclass(frozen=True)
class SimulatedRun:
    bold: Image
    signals: np.ndarray
    """Volumes by regions; their sample correlation is the planted one."""
    motion: np.ndarray
    confounds: pd.DataFrame
    pose: np.ndarray
    """From the template's world to the head's."""


def network_correlation(networks: list[str], within: float | dict[str, float] = 0.6) -> np.ndarray:
    """Regions of one network correlate by `within`, which may differ by network; others do not."""
    names = np.array(networks)
    strength = np.array([within[n] if isinstance(within, dict) else within for n in networks])
    correlation = (names[:, None] == names) * strength
    np.fill_diagonal(correlation, 1)
    return correlation


def simulate_run(
    atlas: Atlas,
    correlation: np.ndarray,
    seed: int,
    volumes: int = 150,
    spacing_mm: float = 4,
    raw: bool = True,
    restlessness: float = 1,
) -> SimulatedRun:
    """A raw head is scaled, turned and moving; otherwise it lies still in MNI space.

    Grey matter in a region, or within twice a sphere's radius, carries its signal at 2%. On top
    come a drift, a physiological signal shared by all tissue, dips at jerks, and 1% of noise.
    """
    rng = np.random.default_rng(seed)
    pose = _pose(rng) if raw else np.eye(4)
    grid = _grid(spacing_mm, pose)
    places = apply_affine(np.linalg.inv(pose), grid.points())
    template = mni_template()
    anatomy = sample(smooth(template.epi, spacing_mm), places)
    grey = sample(smooth(template.grey, spacing_mm), places)
    if atlas.labels is None:
        atlas = Atlas(atlas.regions.assign(radius=2 * atlas.regions["radius"]))
    loadings = atlas.members(places).multiply(np.clip(2 * grey - 0.4, 0, 1)).tocsr()

    signals = _planted(correlation, volumes, rng)
    motion = _motion(volumes, restlessness, rng)
    fd = framewise_displacement(motion)
    breathing = _planted(np.eye(1), volumes, rng)[:, 0]
    shared = 0.01 * breathing + np.linspace(0, 0.03, volumes) - 0.02 * np.minimum(fd, 3)
    data = np.empty((*grid.shape, volumes), np.int16, order="F")
    for k in range(volumes):
        flat = BRIGHTNESS * anatomy * (1 + shared[k] + 0.02 * (signals[k] @ loadings))
        volume = flat.reshape(grid.shape)
        if raw:
            moved = rigid_matrix(motion[k], apply_affine(pose, CENTRE))
            volume = undo_motion(grid.like(volume), np.linalg.inv(moved))
        noise = 0.01 * BRIGHTNESS * rng.standard_normal(grid.shape, np.float32)
        data[..., k] = np.abs(volume + noise * (raw or volume > 0.1 * BRIGHTNESS) + 0.5)
    confounds = pd.DataFrame(motion, columns=MOTION).assign(**{FD: np.append(np.nan, fd[1:])})
    return SimulatedRun(grid.like(data), signals, motion, confounds, pose)


def simulate_t1w(pose: np.ndarray) -> Image:
    """The template's T1w within a scalp, in that pose."""
    template = mni_template()
    grid = _grid(2.2, pose)
    to_template = np.linalg.inv(pose)
    brain = resample(template.brain, grid, lambda p: apply_affine(to_template, p), order=0)
    t1w = resample(template.t1w, grid, lambda p: apply_affine(to_template, p)).data
    scalp = grown(brain, 13) & ~grown(brain, 7)
    return grid.like((BRIGHTNESS * (t1w + 0.8 * scalp)).astype(np.int16))


def write_subject(root: Path, subject: str, run: SimulatedRun, entities: str = "task-rest") -> Path:
    """Into a raw BIDS folder or, for a run in MNI space, a folder laid out as fMRIPrep's."""
    folder = root / f"sub-{subject}" / "func"
    folder.mkdir(parents=True, exist_ok=True)
    stem = f"sub-{subject}_{entities}"
    if np.array_equal(run.pose, np.eye(4)):
        table = folder / f"{stem}_desc-confounds_timeseries.tsv"
        run.confounds.to_csv(table, sep="\t", index=False, na_rep="n/a", float_format="%.6g")
        stem += "_space-MNI152NLin2009cAsym"
        brain = run.bold.like(run.bold.data[..., 0] > 0.3 * BRIGHTNESS)
        write_image(brain, folder / f"{stem}_desc-brain_mask.nii.gz")
        stem += "_desc-preproc"
    (folder / f"{stem}_bold.json").write_text(json.dumps({"RepetitionTime": TR}))
    write_image(run.bold, folder / f"{stem}_bold.nii.gz", TR)
    return folder / f"{stem}_bold.nii.gz"


def _pose(rng: np.random.Generator) -> np.ndarray:
    turned = rigid_matrix(rng.uniform(-1, 1, 6) * [15, 15, 15, 0.2, 0.08, 0.08], CENTRE)
    return turned @ np.diag([*rng.uniform(0.88, 1, 3), 1])


def _grid(spacing_mm: float, pose: np.ndarray) -> Image:
    shape = np.ceil(FIELD_OF_VIEW_MM / spacing_mm).astype(int)
    corner = apply_affine(pose, CENTRE) - (shape - 1) / 2 * spacing_mm
    return Image(np.zeros(shape, bool), from_matvec(spacing_mm * np.eye(3), corner))


def _planted(correlation: np.ndarray, volumes: int, rng: np.random.Generator) -> np.ndarray:
    """Slow signals. With more frequencies than regions, they have exactly this correlation."""
    hertz = np.arange(volumes) / (2 * volumes * TR)
    band = np.flatnonzero((hertz >= BAND_HZ[0]) & (hertz <= BAND_HZ[1]))
    weights = rng.standard_normal((len(band), len(correlation)))
    spectrum = np.zeros((volumes, len(correlation)))
    spectrum[band] = linalg.polar(weights)[0] @ linalg.cholesky(correlation)
    signals = fft.idct(spectrum, axis=0, norm="ortho")
    return signals / signals.std(axis=0)


def _motion(volumes: int, restlessness: float, rng: np.random.Generator) -> np.ndarray:
    """A random walk with a jerk in about one volume of sixty."""
    jerks = rng.random((volumes, 1)) < 1 / 60
    steps = rng.standard_normal((volumes, 6)) * np.where(jerks, 0.4, 0.025) * restlessness
    return np.cumsum(steps, axis=0) / [1, 1, 1, 50, 50, 50]
