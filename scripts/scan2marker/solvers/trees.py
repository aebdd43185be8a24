"""Regression trees (Breiman 1984) on one or more targets.

A split leaves the least weighted sum of squares; on class indicators that is Gini's criterion.
Columns are ranked once. A node then sorts its rows by marking their ranks in a bit set and
reading the bits in order, with no comparisons.
"""

import numpy as np
from numba import njit
from numba.cpython.unsafe.numbers import trailing_zeros

from scan2marker.solvers.compiled import compiled

LEAF = -1
BLOCK = 64


def rank_columns(x: np.ndarray) -> np.ndarray:
    """Features by rows. Equal values share a rank."""
    ranks = np.empty(x.shape[::-1], dtype=np.uint16 if len(x) <= 2**16 else np.uint32)
    for first in range(0, len(ranks), BLOCK):
        columns = np.ascontiguousarray(x[:, first : first + BLOCK].T)
        _fill_ranks(columns, np.argsort(columns, axis=1), ranks[first : first + BLOCK])
    return ranks


@compiled
def _fill_ranks(columns: np.ndarray, orders: np.ndarray, ranks: np.ndarray) -> None:
    for j in range(len(columns)):
        rank, previous = 0, columns[j, orders[j, 0]]
        for row in orders[j]:
            rank += columns[j, row] != previous
            ranks[j, row], previous = rank, columns[j, row]


@compiled
def grow_tree(
    x: np.ndarray,
    ranks: np.ndarray,
    target: np.ndarray,
    weights: np.ndarray,
    tries: int,
    pool: np.ndarray,
    seed: np.uint64,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Split the rows of positive weight until the leaves are pure, trying `tries` features a node.

    `target` is targets by rows; `pool` lists every feature and is shuffled in place. Returns, by
    node: feature, threshold, left child (the right one is next, and a leaf has LEAF), mean
    targets, and number of rows. The root is node 0.
    """
    rows = np.nonzero(weights)[0]
    most, width = 2 * len(rows), len(target)
    feature, left = np.zeros(most, dtype=np.int64), np.full(most, LEAF)
    start, size = np.zeros(most, dtype=np.int64), np.full(most, len(rows))
    threshold, value = np.zeros(most), np.zeros((most, width))
    # For each row of the node, and then for each rank: the weight, and the weighted deviations.
    terms, bins = np.zeros((len(rows), width + 1)), np.zeros((len(x), width + 1))
    marks, running = np.zeros(len(x) // 64 + 1, dtype=np.int64), np.zeros(width + 1)
    node, nodes = -1, 1
    while node + 1 < nodes:
        node += 1
        members = rows[start[node] : start[node] + size[node]]
        total = _summarise(members, target, weights, value[node], terms)
        best, cut, tried = -1.0, 0, 0
        while total > 0 and tried < len(pool) and (tried < tries or best < 0):
            # Knuth's 64-bit congruential generator; its high bits choose among the untried.
            seed = seed * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            pick = tried + (int(np.int64(seed >> np.uint64(33))) * (len(pool) - tried) >> 31)
            candidate = pool[pick]
            pool[pick], pool[tried] = pool[tried], candidate
            tried += 1
            gain, rank = _best_cut(ranks[candidate], members, terms, total, bins, marks, running)
            if gain > best:
                best, cut, feature[node] = gain, rank, candidate
        if best < 0:
            continue
        lefts, below, above = 0, -np.inf, np.inf
        for place in range(len(members)):
            row = members[place]
            if ranks[feature[node], row] < cut:
                below = max(below, x[row, feature[node]])
                members[place], members[lefts] = members[lefts], row
                lefts += 1
            else:
                above = min(above, x[row, feature[node]])
        middle = (below + above) / 2
        threshold[node], left[node] = middle if middle < above else below, nodes
        start[nodes], size[nodes] = start[node], lefts
        start[nodes + 1], size[nodes + 1] = start[node] + lefts, len(members) - lefts
        nodes += 2
    return feature[:nodes], threshold[:nodes], left[:nodes], value[:nodes], size[:nodes]


@njit(inline="always")
def _summarise(
    members: np.ndarray,
    target: np.ndarray,
    weights: np.ndarray,
    means: np.ndarray,
    terms: np.ndarray,
) -> float:
    """Fill `means` and `terms`. Returns the node's weight, or 0 if it is pure."""
    total, pure = 0.0, True
    for place, row in enumerate(members):
        terms[place, 0] = weights[row]
        total += weights[row]
    for k in range(len(target)):
        first, shift = target[k, members[0]], 0.0
        for row in members:
            shift += weights[row] * (target[k, row] - first)
            pure &= target[k, row] == first
        means[k] = first + shift / total
        for place, row in enumerate(members):
            terms[place, k + 1] = weights[row] * (target[k, row] - means[k])
    return 0.0 if pure else total


@njit(inline="always")
def _best_cut(
    ranks: np.ndarray,
    members: np.ndarray,
    terms: np.ndarray,
    total: float,
    bins: np.ndarray,
    marks: np.ndarray,
    running: np.ndarray,
) -> tuple[float, int]:
    """The best gain and the first rank to its right; -1 if the feature is constant here.

    With deviations that sum to s on the left, the gain is in proportion to s^2 / (w_left w_right).
    `bins` and `marks` are all 0 before and after.
    """
    columns = len(running)
    for place in range(len(members)):
        rank = np.int64(ranks[np.uint64(members[place])])
        marks[rank >> 6] |= 1 << (rank & 63)
        bins[rank, 0] += terms[place, 0]
        bins[rank, 1] += terms[place, 1]
        for k in range(2, columns):
            bins[rank, k] += terms[place, k]
    # The first target is kept in registers, since it is usually the only one.
    best, cut, weight, deviation = -1.0, 0, 0.0, 0.0
    for k in range(2, columns):
        running[k] = 0.0
    for word in range(len(marks)):
        bits = marks[word]
        marks[word] = 0
        while bits:
            slot = word * 64 + trailing_zeros(bits)  # type: ignore[call-arg]
            bits &= bits - 1
            squares = deviation * deviation
            for k in range(2, columns):
                squares += running[k] * running[k]
                running[k] += bins[slot, k]
                bins[slot, k] = 0.0
            gain = squares / (weight * (total - weight)) if weight > 0 else -1.0
            cut, best = (slot, gain) if gain > best else (cut, best)
            weight += bins[slot, 0]
            deviation += bins[slot, 1]
            bins[slot, 0] = bins[slot, 1] = 0.0
    return best, cut


@compiled
def sum_trees(
    x: np.ndarray,
    asked: np.ndarray,
    roots: np.ndarray,
    feature: np.ndarray,
    threshold: np.ndarray,
    left: np.ndarray,
    value: np.ndarray,
) -> np.ndarray:
    """Rows by targets: the sum of the leaves that a row reaches where asked[tree, row] holds."""
    sums = np.zeros((len(x), value.shape[1]))
    for tree, root in enumerate(roots):
        for row in range(len(x)):
            if asked[tree, row]:
                node = root
                while left[node] != LEAF:
                    node = left[node] + (x[row, feature[node]] > threshold[node])
                for k in range(value.shape[1]):
                    sums[row, k] += value[node, k]
    return sums
