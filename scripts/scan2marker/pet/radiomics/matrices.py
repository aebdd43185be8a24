"""IBSI's texture matrices in 3D: 26 neighbours, the 13 directions merged (Zwanenburg 2020).

`levels` is a flat box of grey levels that is 0 outside the lesion. Neighbours are compared once,
in loops that the processor runs on many voxels at a time; the matrices then visit equal pairs only.
"""

from typing import NamedTuple

import numpy as np

from scan2marker.pet.radiomics.box import Box
from scan2marker.solvers.compiled import compiled

_FIRST_BIT = np.array([0] + [(n & -n).bit_length() - 1 for n in range(1, 1 << 13)], dtype=np.uint8)


class Neighbours(NamedTuple):
    """What each voxel of the box sees of the lesion round it."""

    same_ahead: np.ndarray
    """Bit d is set when the next voxel in direction d has the same level."""
    same_behind: np.ndarray
    same: np.ndarray
    present: np.ndarray
    level_sum: np.ndarray


def neighbours(levels: np.ndarray, steps: np.ndarray) -> Neighbours:
    found = Neighbours(*np.zeros((5, levels.size), dtype=np.int16))
    reach = int(steps.max())
    _compare(levels, steps, reach, *(part[reach:-reach] for part in found))
    return found


@compiled
def _compare(
    levels: np.ndarray,
    steps: np.ndarray,
    reach: int,
    same_ahead: np.ndarray,
    same_behind: np.ndarray,
    same: np.ndarray,
    present: np.ndarray,
    level_sum: np.ndarray,
) -> None:
    here = levels[reach:]
    for d in range(steps.size):
        ahead, behind = levels[reach + steps[d] :], levels[reach - steps[d] :]
        bit = np.int16(1 << d)
        for v in range(same.size):
            level, after, before = here[v], ahead[v], behind[v]
            same_ahead[v] |= bit if after == level else np.int16(0)
            same_behind[v] |= bit if before == level else np.int16(0)
            same[v] += np.int16(after == level) + np.int16(before == level)
            present[v] += np.int16(after > 0) + np.int16(before > 0)
            level_sum[v] += after + before


def pairs(levels: np.ndarray, voxels: np.ndarray, steps: np.ndarray, top: int) -> np.ndarray:
    """How often level j lies one of the steps ahead of level i, both in the lesion."""
    counts = np.zeros((top + 1, top + 1), dtype=np.int32)
    _count_pairs(levels.view(np.uint16), voxels, tuple(steps), counts)
    return counts[1:, 1:].astype(np.float64)


@compiled
def _count_pairs(levels: np.ndarray, voxels: np.ndarray, steps: tuple, counts: np.ndarray) -> None:
    for v in voxels:
        row = counts[levels[v]]
        for step in steps:
            row[levels[v + step]] += 1


def runs(
    levels: np.ndarray, box: Box, steps: np.ndarray, near: Neighbours, histogram: np.ndarray
) -> np.ndarray:
    """Runs by level and length, both from 1. `histogram` has each level's number of voxels."""
    counts = np.zeros((histogram.size + 1, max(box.shape)), dtype=np.int64)
    _count_runs(levels, box.voxels, steps, near.same_ahead, near.same_behind, counts)
    # In each direction, a voxel that is in no longer run is a run of its own.
    counts[1:, 1] = steps.size * histogram - counts[1:] @ np.arange(counts.shape[1])
    return counts[1:, 1:].astype(np.float64)


@compiled
def _count_runs(
    levels: np.ndarray,
    voxels: np.ndarray,
    steps: np.ndarray,
    same_ahead: np.ndarray,
    same_behind: np.ndarray,
    counts: np.ndarray,
) -> None:
    for v in voxels:
        starts = same_ahead[v] & ~same_behind[v]
        while starts:
            d = _FIRST_BIT[starts]
            starts &= starts - 1
            length, last = 2, v + steps[d]
            while same_ahead[last] >> d & 1:
                length += 1
                last += steps[d]
            counts[levels[v], length] += 1


def zones(
    levels: np.ndarray, box: Box, near: Neighbours, top: int
) -> tuple[np.ndarray, np.ndarray]:
    """Connected zones by level and size, and the size that each column stands for."""
    voxels, size = _zone_sizes(box.voxels, box.direction_steps, near.same_behind)
    occurs = np.bincount(size) > 0
    column, sizes = np.cumsum(occurs) - 1, np.flatnonzero(occurs)
    cell = (levels[voxels] - np.int64(1)) * sizes.size + column[size]
    counts = np.bincount(cell, minlength=top * sizes.size).reshape(top, sizes.size)
    return counts.astype(np.float64), sizes


@compiled
def _zone_sizes(
    voxels: np.ndarray, steps: np.ndarray, same_behind: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """One voxel of each zone and the zone's size, by union-find. The newest voxel is the root."""
    parent = np.empty(same_behind.size, np.uint32)
    size = np.empty(same_behind.size, np.int32)
    for v in voxels:
        parent[v] = v
        joined, links = 1, np.int64(same_behind[v])
        while links:
            u = v - steps[_FIRST_BIT[links]]
            links &= links - 1
            while u != v:
                above = parent[u]
                parent[u] = v
                joined += size[u]
                size[u] = 0
                u = v if above == u else above
        size[v] = joined
    roots, sizes = np.empty(voxels.size, np.int64), np.empty(voxels.size, np.int64)
    found = 0
    for v in voxels:
        roots[found], sizes[found] = v, size[v]
        found += int(size[v] > 0)
    return roots[:found], sizes[:found]


def tones_and_dependence(
    levels: np.ndarray, voxels: np.ndarray, near: Neighbours, top: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """By level: voxels that have a neighbour, the sum of their distances from their neighbours'
    mean level, and voxels by their number of equal neighbours (0 to 26)."""
    by_count = np.zeros((2, top + 1, 27), dtype=np.int64)
    dependence = np.zeros((top + 1, 27), dtype=np.int64)
    _tally(levels, voxels, near.same, near.present, near.level_sum, by_count, dependence)
    counted, scaled_distance = by_count[:, 1:, 1:]
    distance = (scaled_distance / np.arange(1, 27)).sum(axis=1)
    return counted.sum(axis=1), distance, dependence[1:].astype(np.float64)


@compiled
def _tally(
    levels: np.ndarray,
    voxels: np.ndarray,
    same: np.ndarray,
    present: np.ndarray,
    level_sum: np.ndarray,
    by_count: np.ndarray,
    dependence: np.ndarray,
) -> None:
    for v in voxels:
        level, n = np.uint16(levels[v]), np.uint16(present[v])
        by_count[0, level, n] += 1
        by_count[1, level, n] += abs(np.int64(level) * np.int64(n) - level_sum[v])
        dependence[level, np.uint16(same[v])] += 1
