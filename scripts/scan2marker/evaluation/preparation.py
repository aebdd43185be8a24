"""What comes before selection: imputing, harmonising, and regressing out confounds.

Each step is learnt on training rows, keeps the width, and treats every new row by itself.
"""

import numpy as np

from scan2marker.evaluation.combat import fit_combat
from scan2marker.learning.problem import State

MAX_MISSING = 0.2
# The entries of the state whose last axis is the features.
BY_FEATURE = ("usable", "medians", "site_gain", "site_offset", "confound_slopes")


def fit_preparation(
    x: np.ndarray, site: np.ndarray | None, sites: int, confounds: np.ndarray, fill: np.ndarray
) -> State:
    """Learn from x and prepare it in place. Medians are costly, so they are found only for columns
    with gaps in x, or marked in `fill` because other rows have gaps there."""
    gaps, missing = columns_with_gaps(x), np.zeros(x.shape[1])
    if gaps.any():
        missing = np.isnan(x).sum(axis=0)
    state: State = {"usable": missing <= MAX_MISSING * len(x)}
    state["medians"] = medians(x, state["usable"] & (fill | gaps))
    if gaps.any():
        _impute(state, x)
    if site is not None:
        state["site_gain"], state["site_offset"] = fit_combat(x, site, sites)
        _harmonise(state, x, site)
    if confounds.shape[1]:
        state["confound_medians"] = medians(confounds)
        state["confound_means"] = filled(confounds, state["confound_medians"]).mean(axis=0)
        centred = _centred(state, confounds)
        norms = np.maximum(np.linalg.norm(centred, axis=0), 1e-8)
        slopes = np.linalg.pinv(centred / norms, rcond=1e-6) @ (x - x[0])
        state["confound_slopes"] = slopes / norms[:, np.newaxis]
        _regress(state, x, confounds)
    return state


def apply_preparation(
    state: State, x: np.ndarray, site: np.ndarray | None, confounds: np.ndarray
) -> None:
    """In place. A site of -1 is one that training never saw, and is left unharmonised."""
    _impute(state, x)
    if site is not None and "site_gain" in state:
        _harmonise(state, x, site)
    if "confound_slopes" in state:
        _regress(state, x, confounds)


def columns_with_gaps(x: np.ndarray) -> np.ndarray:
    # A product is the quickest pass over x, and makes no copy.
    return np.isnan(np.ones(len(x)) @ x)


def for_columns(state: State, columns: np.ndarray) -> State:
    return {
        key: value[..., columns] if key in BY_FEATURE else value for key, value in state.items()
    }


def medians(x: np.ndarray, wanted: np.ndarray | None = None) -> np.ndarray:
    """Of the known values in each wanted column; 0 elsewhere."""
    result = np.zeros(x.shape[1])
    columns = np.arange(x.shape[1]) if wanted is None else np.flatnonzero(wanted)
    for start in range(0, len(columns), 4096):
        block = columns[start : start + 4096]
        ordered = np.sort(x[:, block], axis=0)
        known, places = np.isfinite(ordered).sum(axis=0), np.arange(len(block))
        middle = (ordered[np.maximum(known - 1, 0) // 2, places] + ordered[known // 2, places]) / 2
        result[block] = np.where(known > 0, middle, 0.0)
    return result


def filled(x: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(x), values, x)


def _impute(state: State, x: np.ndarray) -> None:
    np.copyto(x, state["medians"], where=np.isnan(x))
    if not state["usable"].all():
        x[:, ~state["usable"]] = 0.0


def _harmonise(state: State, x: np.ndarray, site: np.ndarray) -> None:
    for row in np.flatnonzero(site >= 0):
        x[row] = x[row] * state["site_gain"][site[row]] + state["site_offset"][site[row]]


def _centred(state: State, confounds: np.ndarray) -> np.ndarray:
    return filled(confounds, state["confound_medians"]) - state["confound_means"]


def _regress(state: State, x: np.ndarray, confounds: np.ndarray) -> None:
    x -= _centred(state, confounds) @ state["confound_slopes"]
