"""The weighted mean target of each new row's nearest known rows, by Euclidean distance.

Distances come from products in single precision. Those too close to tell apart are measured again
exactly, so rounding decides nothing.
"""

import numpy as np

from scan2marker.solvers.compiled import compiled
from scan2marker.solvers.products import products

TIE = 1e-10
"""Squared distances tie within this, per standardised feature and relative to themselves."""
ROUGH = 5e-5
"""Bounds the error of a difference of two rough squared distances, as a share of the new row's
squared length plus the distance."""


def votes(
    new: np.ndarray,
    known: np.ndarray,
    target: np.ndarray,
    weights: np.ndarray,
    counts: np.ndarray,
    groups: np.ndarray | None = None,
) -> np.ndarray:
    """Counts (the largest first) by targets by new rows. Rows that tie with the last all vote.

    With `groups`, the new rows are the known ones, and none gets a vote from its own group.
    """
    if not len(known) == target.shape[1] == len(weights) or counts.min() < 1:
        raise ValueError("the neighbours are damaged: each needs a target and a weight")
    rough = products(new, known)
    if groups is not None:
        rough[: len(known), : len(known)][groups == groups[:, None]] = -np.inf
    sums = np.zeros((len(counts), len(target), len(new)))
    _add_votes(
        new,
        known,
        rough,
        np.vecdot(new, new),
        np.vecdot(known, known),
        target,
        weights,
        counts,
        sums,
    )
    return sums


@compiled
def _add_votes(
    new: np.ndarray,
    known: np.ndarray,
    rough: np.ndarray,
    new_lengths: np.ndarray,
    known_lengths: np.ndarray,
    target: np.ndarray,
    weights: np.ndarray,
    counts: np.ndarray,
    sums: np.ndarray,
) -> None:
    distances, voters = np.empty(len(known)), np.empty(len(known), dtype=np.uint32)
    doubtful = np.empty(len(known), dtype=np.bool_)
    floor, most = TIE * known.shape[1], counts[0]
    for i in range(len(new)):
        own, size, limit = new_lengths[i], 0, np.inf
        for j in range(len(known)):
            distance = own + known_lengths[j] - 2 * rough[i, j]
            if distance < limit:
                _insert(distances, voters, size, distance, j)
                size += 1
                if size >= most:
                    limit = distances[most - 1] + ROUGH * (own + distances[most - 1]) + floor
                    while size > most and distances[size - 1] > limit:
                        size -= 1
        # Only where the last voter and the next row are close can rounding change who votes.
        doubtful[:size] = False
        for count in counts:
            if count < size:
                last, following = distances[count - 1], distances[count]
                margin = ROUGH * (own + last) + floor
                for place in range(size if following - last <= margin else 0):
                    doubtful[place] |= last - margin <= distances[place] <= following + margin
        for place in range(size):
            distance, voter = distances[place], voters[place]
            if doubtful[place]:
                distance = _squared_distance(new[i], known[voter])
            _insert(distances, voters, place, distance, voter)
        for c in range(len(counts) if size else 0):
            limit = distances[min(counts[c], size) - 1] * (1 + TIE) + floor
            for k in range(len(target)):
                total = cast = 0.0
                for place in range(size):
                    if distances[place] > limit:
                        break
                    total += weights[voters[place]]
                    cast += weights[voters[place]] * target[k, voters[place]]
                sums[c, k, i] = cast / total


@compiled(inline="always")
def _insert(
    distances: np.ndarray, voters: np.ndarray, size: int, distance: float, voter: int
) -> None:
    """Add to the first `size` entries, which are sorted."""
    place, one = np.uint64(size), np.uint64(1)
    while place and distances[place - one] > distance:
        distances[place], voters[place] = distances[place - one], voters[place - one]
        place -= one
    distances[place], voters[place] = distance, voter


@compiled(fastmath={"reassoc", "contract"})
def _squared_distance(a: np.ndarray, b: np.ndarray) -> float:
    total = 0.0
    for k in range(len(a)):
        total += (a[k] - b[k]) ** 2
    return total
