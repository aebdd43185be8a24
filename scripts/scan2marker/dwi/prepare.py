"""From a scan's files to a corrected series that knows its way to the anatomy."""

import logging
from dataclasses import dataclass, field, replace

import numpy as np

from scan2marker.dwi.acquisition import Acquisition, Options
from scan2marker.dwi.anatomy import align_t1w, displaced, t1_like, undistort
from scan2marker.dwi.denoise import denoise
from scan2marker.dwi.mask import brain_mask
from scan2marker.dwi.motion import corrected, estimate_motion
from scan2marker.dwi.series import Series, combine_runs, read_run
from scan2marker.errors import ScanRejected
from scan2marker.images.image import Image
from scan2marker.images.masks import grown
from scan2marker.images.nifti import read_mask, read_volume
from scan2marker.images.registration import Transform
from scan2marker.images.resample import Mapping, resample, resample_labels, sample
from scan2marker.io.gradients import describe_shells

log = logging.getLogger(__name__)

MARGIN_MM = 12
FEWEST_VOXELS = 10
FRONT_TO_BACK = 1


@dataclass
class Prepared:
    series: Series
    brain: np.ndarray
    field_of_view: Image
    """True on the whole grid of the scan as it was stored."""
    measures: dict[str, float | str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    t1w: Image | None = None
    to_t1w: Transform = field(default_factory=lambda: Transform(np.eye(4)))
    to_stored: Mapping | None = None
    """From the world of `series` to the distorted one of the file, where they differ."""

    def in_t1w(self, image: Image) -> bool:
        """A user's image lies in the T1w's world, unless it has the diffusion image's own grid."""
        return self.t1w is not None and not image.canonical().same_grid(self.field_of_view)

    def mappings(self, image: Image) -> tuple[Mapping | None, Mapping | None]:
        """From the world of `series` to a user's image, and from that to the field of view."""
        if self.in_t1w(image):
            return self.to_t1w.to_moving, self.to_t1w.to_fixed
        return self.to_stored, None

    def lesion_voxels(self, lesion: Image | None) -> np.ndarray:
        if lesion is None or not lesion.data.any():
            return np.zeros_like(self.brain)
        to_lesion, to_scan = self.mappings(lesion)
        # Asked of the lesion's own voxels, since a small one may fall between the scan's.
        points = lesion.points(lesion.data)
        if not sample(self.field_of_view, to_scan(points) if to_scan else points, order=0).any():
            raise ScanRejected("the lesion mask does not overlap the image in world coordinates")
        return resample(lesion, self.series.image, to_lesion, order=0).data


def prepare(scan: Acquisition, options: Options, lesion: Image | None) -> Prepared:
    series, used = combine_runs(
        [read_run(*run, scan.gradient_axes, scan.fsl_gradients) for run in scan.runs]
    )
    grid = series.image
    mask = read_mask(scan.mask) if scan.mask else None
    brain = resample_labels(mask, grid).data if mask else brain_mask(series)
    if brain.sum() < FEWEST_VOXELS:
        raise ScanRejected(f"the brain mask has only {brain.sum()} voxels")
    if not scan.tractogram:  # a user's streamlines may end far outside the mask
        series = replace(series, image=grid.cropped(brain, MARGIN_MM))
        brain = grid.like(brain).cropped(brain, MARGIN_MM).data
    prepared = Prepared(series, brain, grid.like(np.ones(grid.shape, bool)))
    prepared.measures["runs"] = " ".join(scan.runs[i][0].name for i in used)
    prepared.measures["shells"] = describe_shells(series.bvals)
    prepared.measures["voxel_mm"] = " × ".join(f"{size:.3g}" for size in grid.spacing)
    prepared.measures |= dict.fromkeys(("snr", "motion_mm", "distortion_mm"), np.nan)
    prepared.measures["anatomy"] = "T1w" if scan.t1w else "none"
    if len(used) < len(scan.runs):
        left = ", ".join(run[0].name for i, run in enumerate(scan.runs) if i not in used)
        prepared.notes.append(f"not used, being on another grid or without b = 0: {left}")
    if scan.t1w and not scan.preprocessed and not scan.phase_encoding:
        prepared.notes.append("distortion is not corrected: set `phase_encoding`")
    if scan.t1w:
        prepared.t1w = read_volume(scan.t1w).canonical().finite()

    if not scan.preprocessed:
        _correct(prepared, scan, options, lesion)
    elif not scan.t1w_aligned:
        _align(prepared, t1_like(series, brain))
    if prepared.to_stored and mask:
        prepared.brain = resample_labels(mask, series.image, prepared.to_stored).data
    elif prepared.to_stored:
        prepared.brain = brain_mask(prepared.series)
    prepared.brain = prepared.brain | prepared.lesion_voxels(lesion)
    prepared.brain &= prepared.series.mean_b0().data > 0
    if prepared.brain.sum() < FEWEST_VOXELS:
        raise ScanRejected("the b = 0 image is empty within the brain mask")
    return prepared


def _align(prepared: Prepared, contrast: Image) -> None:
    if prepared.t1w:
        log.info("Registering to the T1w")
        prepared.to_t1w = Transform(align_t1w(contrast, prepared.brain, prepared.t1w))


def _correct(prepared: Prepared, scan: Acquisition, options: Options, lesion: Image | None) -> None:
    """Motion, eddy currents and distortion are undone in a single interpolation."""
    series, brain, grid = prepared.series, prepared.brain, prepared.series.image
    log.info("Denoising")
    data, noise = denoise(grid.data, brain)
    series = replace(series, image=grid.like(data))
    b0 = float(np.median(series.mean_b0().data[brain]))
    prepared.measures["snr"] = b0 / noise if noise > 1e-6 * b0 else np.nan

    log.info("Estimating motion and eddy currents")
    axis = series.axis_of(scan.phase_encoding) if scan.phase_encoding else FRONT_TO_BACK
    motion = estimate_motion(series, brain, axis)
    prepared.measures["motion_mm"] = moved = motion.mean_step_mm()
    if moved > options.max_motion:
        raise ScanRejected(
            f"the head moved {moved:.1f} mm a volume; max_motion is {options.max_motion:g}"
        )
    near = grown(grid.like(brain), MARGIN_MM)
    voxels = np.argwhere(near).astype(np.float32)
    prepared.series = corrected(series, motion, voxels, near)
    contrast = t1_like(prepared.series, brain)
    _align(prepared, contrast)

    if prepared.t1w and scan.phase_encoding:
        log.info("Reducing susceptibility distortion")
        t1w = resample(prepared.t1w, grid, prepared.to_t1w.to_moving)
        usable = grown(grid.like(brain), 3) & ~prepared.lesion_voxels(lesion)
        shifts = undistort(contrast, usable, t1w, axis)
        voxels[:, axis] += shifts[near]
        prepared.series = corrected(series, motion, voxels, near)
        prepared.to_stored = lambda points: displaced(grid, shifts, axis, points)
        largest = np.quantile(np.abs(shifts[brain]), 0.99) * grid.spacing[axis]
        prepared.measures["distortion_mm"] = float(largest)
