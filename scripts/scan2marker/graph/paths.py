"""Shortest paths in an undirected graph, by Floyd and Warshall's method on one triangle."""

import numpy as np

from scan2marker.solvers.compiled import compiled

# No path. Finite, because the processor's vector minimum is used only where infinity is ruled out.
FAR = 1e300
FINITE = {"nnan", "ninf", "nsz"}


def edge_lengths(weights: np.ndarray) -> np.ndarray:
    """1 / weight; FAR where there is no edge, and 0 on the diagonal."""
    lengths = np.divide(1.0, weights, out=np.full(weights.shape, FAR), where=weights > 1 / FAR)
    np.fill_diagonal(lengths, 0.0)
    return lengths


def shortest_paths(lengths: np.ndarray) -> np.ndarray:
    distances = lengths.copy()
    allow_stops(distances, np.arange(len(lengths)))
    lower = np.tril(distances)
    return lower + lower.T


@compiled(fastmath=FINITE)
def allow_stops(distances: np.ndarray, stops: np.ndarray) -> None:
    """Shorten the lower triangle in place, by letting paths pass through these nodes as well.

    Four stops share a sweep, which makes it bound by arithmetic and not by memory.
    """
    size = len(distances)
    lines = np.empty((4, size))
    a, b, c, d = lines[0], lines[1], lines[2], lines[3]
    for start in range(0, len(stops), 4):
        for slot in range(4):
            stop, line = stops[min(start + slot, len(stops) - 1)], lines[slot]
            for j in range(stop):
                line[j] = distances[stop, j]
            for j in range(stop, size):
                line[j] = distances[j, stop]
            for earlier in range(slot):
                reach = lines[earlier, stop]
                for j in range(size):
                    line[j] = min(line[j], reach + lines[earlier, j])
        for i in range(size):
            ai, bi, ci, di = a[i], b[i], c[i], d[i]
            # Running past the diagonal to a whole number of vectors is quicker than stopping.
            for j in range(min((i + 15) & ~15, size)):
                through = min(min(ai + a[j], bi + b[j]), min(ci + c[j], di + d[j]))
                distances[i, j] = min(distances[i, j], through)
