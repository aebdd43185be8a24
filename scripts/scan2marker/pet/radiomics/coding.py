"""The texture spectrum and texture feature coding, as CGITA defines them (Fang et al. 2014).

Both compare a voxel with its six face neighbours, in the lesion or not. Its *unit* has a base-3
digit for each: 0, 1 or 2 as it is lower, equal or higher. Its *code*, 1 to 20, ranks the sorted
classes of its three axes: flat, half flat, monotone, or peak or valley.
"""

import itertools

import numpy as np

from scan2marker.pet.radiomics import matrices, texture
from scan2marker.pet.radiomics.box import Box
from scan2marker.solvers.compiled import compiled

UNITS, CODES = 3**6, 20


def _code_of_each_unit() -> np.ndarray:
    axis_class = [4, 2, 3, 2, 1, 2, 3, 2, 4]  # by the axis's two digits
    ranked: list[tuple] = sorted(itertools.combinations_with_replacement((1, 2, 3, 4), 3), key=sum)
    classes = itertools.product(axis_class, repeat=3)
    return np.array([ranked.index(tuple(sorted(c))) + 1 for c in classes], dtype=np.int16)


_CODE = _code_of_each_unit()


def coding_features(levels: np.ndarray, box: Box) -> list[float]:
    """Features 90 to 103, from levels that are not masked."""
    counts, codes = np.zeros(UNITS, dtype=np.int64), np.zeros_like(levels)
    _encode(levels, box.voxels, box.axis_steps, counts, codes)
    pairs = matrices.pairs(codes, box.voxels, box.axis_steps, CODES)
    return _spectrum(counts) + _codes(counts) + _code_cooccurrence(pairs)


@compiled
def _encode(
    levels: np.ndarray, voxels: np.ndarray, steps: np.ndarray, counts: np.ndarray, codes: np.ndarray
) -> None:
    units = np.zeros(levels.size, np.uint16)
    reach = np.int64(steps[0])
    here, inner = levels[reach:], units[reach:-reach]
    for axis in (2, 1, 0):
        ahead, behind = levels[reach + steps[axis] :], levels[reach - steps[axis] :]
        for v in range(inner.size):
            after = np.int16(here[v] >= ahead[v]) + np.int16(here[v] > ahead[v])
            before = np.int16(here[v] >= behind[v]) + np.int16(here[v] > behind[v])
            inner[v] = 9 * inner[v] + 3 * after + before
    for v in voxels:
        counts[units[v]] += 1
        codes[v] = _CODE[units[v]]


def _spectrum(counts: np.ndarray) -> list[float]:
    half = UNITS // 2
    asymmetry = np.abs(counts[:half] - counts[half + 1 :]).sum()
    return [counts.max() / counts.sum(), 100 * (1 - asymmetry / counts.sum())]


def _codes(unit_counts: np.ndarray) -> list[float]:
    n = unit_counts.sum()
    share, code = np.bincount(_CODE, unit_counts)[1:] / n, np.arange(1, CODES + 1)
    mean = code @ share
    variance = (code - mean) ** 2 @ share
    reached = np.flatnonzero(share)[-1] + 1
    convergence = np.abs(code * share - mean)[:reached].sum() / np.sqrt(variance * n / (n - 1))
    return [share[-1], share[0], convergence, variance]


def _code_cooccurrence(pairs: np.ndarray) -> list[float]:
    counts = pairs + pairs.T - np.diag(pairs.diagonal())  # CGITA counts an equal pair once
    if not counts.any():
        return [np.nan] * 8
    shares, code = counts / counts.sum(), np.arange(1, CODES + 1)
    second_moment, contrast, bits, homogeneity, _, inverse_moment = texture.cooccurrence(shares)
    return [
        second_moment,
        contrast,
        bits * np.log(2),
        homogeneity,
        code @ shares @ code,
        inverse_moment,
        texture.correlation(shares),
        np.square(shares.diagonal()).sum(),
    ]
