"""Censoring, filtering and regression as one linear map of a voxel's time course.

Censored volumes are bridged, signals and regressors pass the same filter, the censored volumes
are dropped, and regression comes last. So the result is orthogonal to the filtered regressors,
and no step puts back what another removed (Lindquist 2019, doi:10.1002/hbm.24528).
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, ndimage

from scan2marker.errors import ScanRejected
from scan2marker.study.denoising import Denoising

BUTTERWORTH_ORDER = 5


@dataclass(frozen=True)
class Cleaner:
    kept: np.ndarray
    """True for each volume that is not censored."""
    matrix: np.ndarray
    """Kept volumes by kept volumes."""
    degrees_of_freedom: float

    def __call__(self, series: np.ndarray) -> np.ndarray:
        """The kept volumes, cleaned, of a series with a row for every volume."""
        return self.matrix.astype(series.dtype) @ series[self.kept]


def censor(outliers: np.ndarray, settings: Denoising) -> np.ndarray:
    """The volumes to keep, given those above a threshold."""
    kept = np.ones(len(outliers), bool)
    for volume in np.flatnonzero(outliers):
        kept[max(volume - settings.censor_before, 0) : volume + settings.censor_after + 1] = False
    segments, _ = ndimage.label(kept)
    return kept & (np.bincount(segments)[segments] >= settings.shortest_segment)


def make_cleaner(
    regressors: np.ndarray, kept: np.ndarray, tr: float, settings: Denoising, least_freedom: int = 1
) -> Cleaner:
    """`regressors` has a row for every volume; its censored rows are never read."""
    times = np.flatnonzero(kept)
    count = len(times)
    nyquist = 0.5 / tr
    low = settings.high_pass or 0.0
    high = min(settings.low_pass or nyquist, nyquist)
    butterworth = settings.filter == "butterworth" and (low > 0 or high < nyquist)

    design = regressors[kept]
    design = design[:, np.ptp(design, axis=0) > 0] if count else design
    if not butterworth:
        design = np.hstack([design, _cosines(len(kept), low / nyquist, high / nyquist)[kept]])
    terms = design.shape[1] + (1 + settings.detrend) * (not butterworth)
    freedom = count * ((high - low) / nyquist if butterworth else 1) - terms
    if freedom < least_freedom:
        filtered = " and the filter" if butterworth else ""
        raise ScanRejected(
            f"too few volumes for the regressors: {count} are left, and {terms} regressors"
            f"{filtered} leave {max(freedom, 0):.0f} degrees of freedom, under {least_freedom}"
        )

    matrix = _filter(times, tr, low, high, settings) if butterworth else np.eye(count)
    if settings.detrend and not butterworth:
        matrix = without(matrix, np.column_stack([np.ones(count), times]))
    if design.size:
        design = (design - design.mean(axis=0)) / design.std(axis=0)
        design = matrix @ design
        matrix = without(matrix, design - design.mean(axis=0))
    return Cleaner(kept, matrix, float(freedom))


def without(series: np.ndarray, regressors: np.ndarray) -> np.ndarray:
    """Least-squares residuals. Regressors may repeat each other."""
    basis = linalg.orth(regressors, rcond=1e-10)
    return series - basis @ (basis.T @ series)


def standardized(series: np.ndarray) -> np.ndarray:
    """z-scores with n − 1; a flat column becomes missing."""
    spread = series.std(axis=0, ddof=1)
    return (series - series.mean(axis=0)) / np.where(spread > 0, spread, np.nan)


def _filter(
    times: np.ndarray, tr: float, low: float, high: float, settings: Denoising
) -> np.ndarray:
    """Spans the first to the last kept volume, so that nothing is extrapolated."""
    from scipy import interpolate, signal  # 0.4 s, which only this filter need pay

    span = np.arange(times[0], times[-1] + 1)
    degree = 3 if settings.interpolation == "cubic" and len(times) > 3 else 1
    bridged = interpolate.make_interp_spline(times, np.eye(len(times)), degree)(span)
    if settings.detrend:
        bridged = without(bridged, np.column_stack([np.ones(len(span)), span]))
    edges = [edge for edge in (low, high) if 0 < edge < 0.5 / tr]
    kind = "bandpass" if len(edges) == 2 else "highpass" if low else "lowpass"
    sections = signal.butter(BUTTERWORTH_ORDER, np.squeeze(edges), kind, output="sos", fs=1 / tr)
    padding = min(3 * (BUTTERWORTH_ORDER * len(edges) + 1), len(span) - 1)
    return signal.sosfiltfilt(sections, bridged, axis=0, padlen=padding)[times - times[0]]


def _cosines(volumes: int, low: float, high: float) -> np.ndarray:
    """The discrete cosines outside a band, whose edges are shares of the Nyquist frequency."""
    order = np.arange(1, volumes)
    outside = order[(order <= low * volumes) | (order > high * volumes)]
    return np.cos(np.pi / volumes * np.outer(np.arange(volumes) + 0.5, outside))
