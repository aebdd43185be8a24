"""Noise regressors and outlying volumes, from a confounds table or from the image itself."""

import re
from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import linalg, sparse

from scan2marker.bold.denoise import censor, without
from scan2marker.bold.run import Run
from scan2marker.errors import ScanRejected, StudyError
from scan2marker.io.confounds import FD, MOTION, column_name, read_confounds
from scan2marker.study.bids import read_sidecar
from scan2marker.study.denoising import Denoising

HEAD_RADIUS_MM = 50
IQR_PER_SD = 1.349
SAMPLED_VOXELS = 10_000
NOT_REGRESSORS = re.compile(rf"{FD}|dvars|rmsd|^unnamed|non_steady_state")


def confounds_table(path: Path) -> pd.DataFrame:
    try:
        return pd.DataFrame(read_confounds(path)).rename(columns=_compcor_names(path))
    except StudyError as error:
        raise ScanRejected(str(error)) from None


def framewise_displacement(motion: np.ndarray) -> np.ndarray:
    """Σ|Δ shift| + 50 mm · Σ|Δ angle| (Power 2012, doi:10.1016/j.neuroimage.2011.10.018)."""
    steps = np.abs(np.diff(motion, axis=0, prepend=motion[:1]))
    return steps[:, :3].sum(axis=1) + HEAD_RADIUS_MM * steps[:, 3:].sum(axis=1)


def displacement(run: Run) -> np.ndarray | None:
    if set(MOTION) <= set(run.confounds):
        return framewise_displacement(_columns(run, MOTION))
    return np.append(0, _columns(run, [FD])[1:]) if FD in run.confounds else None


def sampled_voxels(run: Run) -> np.ndarray:
    """An even share of the usable voxels, for measures that need no more."""
    usable = np.flatnonzero(run.voxels.usable)
    return usable[:: len(usable) // SAMPLED_VOXELS + 1]


def standardised_dvars(run: Run) -> np.ndarray:
    """RMS change between volumes, over what stationary noise would give (Nichols 2017)."""
    if "std_dvars" in run.confounds:
        return _columns(run, ["std_dvars"])[:, 0]
    values = run.voxels.values[:, sampled_voxels(run)].astype(np.float64)
    values -= values.mean(axis=0)
    lag_one = (values[1:] * values[:-1]).sum(axis=0) / (values**2).sum(axis=0)
    expected = (np.sqrt(2 * (1 - lag_one)) * _robust_sd(values)).mean()
    change = np.sqrt((np.diff(values, axis=0) ** 2).mean(axis=1))
    return np.append(1, change / max(expected, 1e-30))


def kept_volumes(run: Run, settings: Denoising) -> np.ndarray:
    outliers = np.zeros(len(run.confounds), bool)
    if settings.fd_threshold:
        moved = displacement(run)
        if moved is None:
            raise ScanRejected("`fd_threshold` needs motion parameters, and `confounds` has none")
        outliers |= moved > settings.fd_threshold
    if settings.dvars_threshold:
        outliers |= standardised_dvars(run) > settings.dvars_threshold
    if settings.global_threshold:
        change = np.diff(_tissue_mean(run, "global_signal"))
        limit = settings.global_threshold * _robust_sd(change)
        outliers[1:] |= np.abs(change - np.median(change)) > limit
    return censor(outliers, settings)


def regressors(run: Run, kept: np.ndarray, settings: Denoising) -> np.ndarray:
    parts = [np.empty((len(kept), 0))]
    if settings.motion:
        parts.append(expanded(_columns(run, MOTION), settings.motion))
    if settings.compcor:
        parts.append(_compcor(run, kept, np.hstack(parts), settings.compcor))
    if settings.tissue:
        means = [_tissue_mean(run, name) for name in ("white_matter", "csf")]
        parts.append(expanded(np.column_stack(means), settings.tissue))
    if settings.global_signal:
        parts.append(expanded(_tissue_mean(run, "global_signal")[:, None], settings.global_signal))
    for pattern in settings.columns:
        candidates = [name for name in run.confounds if not NOT_REGRESSORS.search(name)]
        matches = [name for name in candidates if fnmatchcase(name, column_name(pattern))]
        parts.append(_columns(run, matches if matches or pattern == "*" else [pattern]))
    return np.hstack(parts)


def expanded(signals: np.ndarray, terms: int) -> np.ndarray:
    """The signals, their backward differences and the squares of both, as far as `terms` goes."""
    steps = np.diff(signals, axis=0)
    linear = np.hstack([signals, np.vstack([steps[:1], steps])])
    return np.hstack([linear, linear**2])[:, :terms]


def _compcor(run: Run, kept: np.ndarray, motion: np.ndarray, count: int) -> np.ndarray:
    """fMRIPrep's components, or CONN's: a tissue's mean, then the leading ones of what is left."""
    white, csf, both = (
        [name for name in run.confounds if name.startswith(f"{letter}_comp_cor_")]
        for letter in "wca"
    )
    if white and csf:
        return _columns(run, white[:count] + csf[:count])
    if both:
        return _columns(run, both[: 2 * count])
    components = np.zeros((len(kept), 2, count))
    for k, name in enumerate(("white_matter", "csf")):
        values = run.voxels.values[:, _tissue(run, name)][kept].astype(np.float64)
        known = np.column_stack([values.mean(axis=1), np.flatnonzero(kept), motion[kept]])
        components[kept, k, 0] = known[:, 0]
        if min(values.shape) < 2:
            continue
        known = (known - known.mean(axis=0)) / np.maximum(known.std(axis=0), 1e-30)
        residuals = without(values - values.mean(axis=0), known)
        leading = linalg.eigh(residuals @ residuals.T)[1][:, ::-1]
        found = min(count, *values.shape) - 1
        components[kept, k, 1 : 1 + found] = leading[:, :found]
    return components.reshape(len(kept), -1)


def _tissue_mean(run: Run, name: str) -> np.ndarray:
    if name in run.confounds:
        return _columns(run, [name])[:, 0]
    members = run.voxels.usable if name == "global_signal" else _tissue(run, name)
    return run.voxels.means(sparse.csr_array(members[None]), smoothed=False)[:, 0]


def _tissue(run: Run, name: str) -> np.ndarray:
    members = run.tissues().get(name)
    if members is None or not members.any():
        raise ScanRejected(
            f"denoising needs signals of {name}, which neither `confounds` nor the image gives; "
            "choose another `denoise` strategy"
        )
    return members


def _columns(run: Run, names: list[str]) -> np.ndarray:
    for name in names:
        if name not in run.confounds:
            raise ScanRejected(f"denoising needs the column {name}, which `confounds` lacks")
        if not np.isfinite(run.confounds[name]).all():
            raise ScanRejected(f"the confound {name} has missing values after its first row")
    return run.confounds[names].to_numpy(float)


def _robust_sd(values: np.ndarray) -> np.ndarray:
    low, high = np.quantile(values, [0.25, 0.75], axis=0)
    return (high - low) / IQR_PER_SD


def _compcor_names(path: Path) -> dict[str, str]:
    """From 1.4 to 20, every component is an a_comp_cor, and only the sidecar gives its tissue."""
    sidecar = path.with_suffix(".json")
    described = read_sidecar(sidecar) if sidecar.is_file() else {}
    letters = {"WM": "w", "CSF": "c"}
    return {
        name: letters[about["Mask"]] + name[1:]
        for name, about in described.items()
        if name.startswith("a_comp_cor_") and isinstance(about, dict)
        if about.get("Mask") in ("WM", "CSF")
    }
