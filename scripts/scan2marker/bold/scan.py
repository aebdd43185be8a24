"""One person's runs to one cleaned table of time by region, with what shows its quality."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from scan2marker.atlases.atlas import Atlas
from scan2marker.bold.confounds import displacement, kept_volumes, regressors
from scan2marker.bold.denoise import Cleaner, make_cleaner, standardized
from scan2marker.bold.preprocessed import preprocessed_run
from scan2marker.bold.quality import RunQuality, run_quality, scan_measures
from scan2marker.bold.resemblance import SeedCorrelations, SeedMaps
from scan2marker.bold.run import Run, RunFiles
from scan2marker.errors import ScanRejected, some
from scan2marker.images.image import Image
from scan2marker.images.nifti import ImageFile
from scan2marker.study.bold_steps import BoldSteps
from scan2marker.study.denoising import Denoising


@dataclass(frozen=True)
class Acquisition:
    runs: list[RunFiles]
    raw: bool
    in_mni: bool = True
    t1w: str | None = None
    lesion: str | None = None


@dataclass(frozen=True)
class Overlay:
    background: Image
    outlines: list[Image]
    labels: Image


@dataclass(frozen=True)
class Signals:
    timeseries: np.ndarray
    """Kept volumes of all runs, by region. A region that is not covered is NaN."""
    coverage: np.ndarray
    """The least of any run."""
    runs: list[RunQuality]
    overlay: Overlay
    warnings: list[str]
    seed_maps: SeedMaps | None

    @property
    def measures(self) -> dict[str, float]:
        return scan_measures(self.runs, self.coverage, self.timeseries)


class PoorScan(ScanRejected):
    """Rejected late enough that there is something to show."""

    def __init__(
        self, reason: str, overlay: Overlay | None, signals: Signals | None = None
    ) -> None:
        super().__init__(reason)
        self.overlay, self.signals = overlay, signals


def process_scan(
    files: Acquisition, atlas: Atlas, steps: BoldSteps, seed_maps: bool = False
) -> Signals:
    """A run that is unusable is left out with a warning, as long as enough volumes remain."""
    denoising = steps.denoise or Denoising.model_validate("conn")
    load = _loader(files, atlas, steps)
    refused: list[str] = []
    series: list[np.ndarray] = []
    coverages, qualities = [], []
    overlay = seeds = None
    for run_files, file in _long_enough(files, steps, refused):
        try:
            filtered = denoising.high_pass or denoising.low_pass
            tr = run_files.seconds_per_volume(file) if filtered else 1.0
            run = load(run_files, file)
            if not series:
                overlay = Overlay(run.background, run.outlines, _labels(run, atlas, files.raw))
            cleaner = _cleaner(run, tr, denoising, steps)
        except ScanRejected as reason:
            refused.append(_of_run(files, run_files, reason))
            continue
        signals, coverage = region_signals(run, atlas)
        signals = cleaner(signals)
        if denoising.standardize:
            signals = standardized(signals)
        elif len(files.runs) > 1:  # or the step between runs would correlate every region
            signals -= signals.mean(axis=0)
        series.append(signals)
        coverages.append(coverage)
        qualities.append(run_quality(file.path.name, run, cleaner))
        if seed_maps:
            seeds = seeds or SeedCorrelations(run, len(atlas.regions))
            seeds.add(run, cleaner, signals)
        del run  # before the next one is read

    if overlay is None or not series:
        raise PoorScan("; ".join(refused), overlay)
    timeseries, coverage = np.vstack(series), np.min(coverages, axis=0)
    present = (coverage >= steps.min_coverage) & np.isfinite(timeseries).all(axis=0)
    timeseries[:, ~present] = np.nan
    warnings = [f"left out {reason}" for reason in refused]
    if not present.all():
        warnings.append(f"poorly covered, so missing: {some(np.array(atlas.names)[~present], 30)}")
    maps = seeds.maps(atlas, present, files.in_mni) if seeds else None
    scan = Signals(timeseries, coverage, qualities, overlay, warnings, maps)
    if lack := _shortfall(len(timeseries), present, steps):
        raise PoorScan("; ".join([lack, *refused]), overlay, scan)
    return scan


def region_signals(run: Run, atlas: Atlas) -> tuple[np.ndarray, np.ndarray]:
    """Each region's mean over its usable voxels, and its coverage."""
    voxels = run.voxels
    signals = voxels.means(atlas.members(run.transform.to_fixed(voxels.points())))
    return signals, atlas.coverage(voxels.image(voxels.usable), run.transform.to_moving)


def _loader(
    files: Acquisition, atlas: Atlas, steps: BoldSteps
) -> Callable[[RunFiles, ImageFile], Run]:
    if files.raw:
        from scan2marker.bold.raw import RawScan  # only raw runs pay for importing numba

        return RawScan(steps, files.t1w, files.lesion).run
    return lambda run, file: preprocessed_run(run, file, atlas, steps, files.in_mni)


def _long_enough(
    files: Acquisition, steps: BoldSteps, refused: list[str]
) -> list[tuple[RunFiles, ImageFile]]:
    """From the headers alone, so that a short scan costs no registration."""
    dropped = steps.dropped(files.raw)
    opened = []
    for run in files.runs:
        try:
            file = ImageFile(run.path)
            if file.count < dropped + 3:
                raise ScanRejected(f"too short: {file.count} volumes, and {dropped} are dropped")
            opened.append((run, file))
        except ScanRejected as reason:
            refused.append(_of_run(files, run, reason))
    stored = sum(file.count for _, file in opened)
    left = stored - dropped * len(opened)
    if opened and left < steps.min_volumes:
        after = f" ({left} after the first are dropped)" if dropped else ""
        short = f"too short: {stored} volumes{after}, under `min_volumes` ({steps.min_volumes})"
        raise ScanRejected("; ".join([short, *refused]))
    return opened


def _cleaner(run: Run, tr: float, denoising: Denoising, steps: BoldSteps) -> Cleaner:
    if run.dice < steps.min_dice:
        raise ScanRejected(
            f"registration failed: the brain and the template overlap with Dice {run.dice:.2f}, "
            f"under `min_dice` ({steps.min_dice:g})"
        )
    if steps.max_mean_fd:
        moved = displacement(run)
        if moved is None:
            raise ScanRejected("`max_mean_fd` needs motion parameters, and `confounds` has none")
        if moved[1:].mean() > steps.max_mean_fd:
            raise ScanRejected(
                f"too much motion: mean FD {moved[1:].mean():.2f} mm, "
                f"over `max_mean_fd` ({steps.max_mean_fd:g})"
            )
    kept = kept_volumes(run, denoising)
    if kept.sum() < 3:
        raise ScanRejected(f"too much motion: censoring leaves {kept.sum()} of {len(kept)} volumes")
    design = regressors(run, kept, denoising)
    return make_cleaner(design, kept, tr, denoising, steps.min_degrees_of_freedom)


def _shortfall(volumes: int, present: np.ndarray, steps: BoldSteps) -> str:
    if volumes < steps.min_volumes:
        return f"too short: {volumes} volumes are kept, under `min_volumes` ({steps.min_volumes})"
    if present.sum() < max(2, steps.min_regions * len(present)):
        return (
            f"only {present.sum()} of {len(present)} regions are covered, under `min_regions` "
            f"({steps.min_regions:g}); check that the image and the atlas share a space"
        )
    return ""


def _labels(run: Run, atlas: Atlas, raw: bool) -> Image:
    return atlas.picture(run.voxels.grid, run.transform.to_fixed if raw else None)


def _of_run(files: Acquisition, run: RunFiles, reason: ScanRejected) -> str:
    name = Path(run.path).name
    return str(reason) if len(files.runs) == 1 or name in str(reason) else f"{name}: {reason}"
