"""Betweenness (Brandes 2001, doi:10.1080/0022250X.2001.9990249) on lengths 1 / weight.

For each ordered pair of other regions, a region gains its share of their shortest paths.
"""

import numpy as np

from scan2marker.graph.matrix import edge_weights, for_all_regions
from scan2marker.graph.paths import FAR, edge_lengths, shortest_paths
from scan2marker.solvers.compiled import compiled

# Paths this close are equally short: with streamline counts, 1/2 + 1/6 must tie with 1/3 + 1/3.
TIE = 1 + 1e-12


def betweenness(matrix: np.ndarray, negative: str = "zero") -> np.ndarray:
    """Each region's betweenness, not normalised, as in the Brain Connectivity Toolbox."""
    weights, present = edge_weights(matrix, negative)
    lengths = edge_lengths(weights)
    distances = shortest_paths(lengths)
    # Only an edge that is the shortest path between its own ends can lie on any other.
    useful = (lengths <= distances * TIE) & (lengths > 0) & (lengths < FAR)
    starts = np.concatenate([[0], np.cumsum(useful.sum(axis=1))])
    ends = np.flatnonzero(useful) % max(len(useful), 1)
    orders = np.argsort(distances, axis=1, kind="stable")
    return for_all_regions(_shares(distances, orders, starts, ends, lengths[useful]), present)


@compiled
def _shares(
    distances: np.ndarray,
    orders: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    lengths: np.ndarray,
) -> np.ndarray:
    size = len(distances)
    totals = np.zeros(size)
    steps = np.empty((len(ends), 2), dtype=np.int64)
    for source in range(size):
        distance, paths, shares, taken = distances[source], np.zeros(size), np.zeros(size), 0
        paths[source] = 1.0
        for node in orders[source, 1:]:
            limit = distance[node] * TIE
            for edge in range(starts[node], starts[node + 1]):
                before = ends[edge]
                if distance[before] + lengths[edge] <= limit and paths[before] > 0:
                    paths[node] += paths[before]
                    steps[taken, 0], steps[taken, 1] = before, node
                    taken += 1
        for step in range(taken - 1, -1, -1):
            before, node = steps[step, 0], steps[step, 1]
            if before != source:
                shares[before] += paths[before] / paths[node] * (1 + shares[node])
        for node in range(size):
            totals[node] += shares[node]
    return totals
