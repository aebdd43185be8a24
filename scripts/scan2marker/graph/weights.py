"""Metrics that need the weights alone, and no paths.

Clustering follows Onnela 2005, doi:10.1103/PhysRevE.71.065103: for a region with k neighbours,
the sum of (w_ij w_ih w_jh)^(1/3) over ordered pairs of them, divided by k (k - 1). Weights are
not divided by their maximum, which would make each scan's values depend on one edge.
"""

import numpy as np

from scan2marker.graph.matrix import edge_weights, for_all_regions


def strength(matrix: np.ndarray, negative: str = "zero") -> np.ndarray:
    """The sum of each region's weights."""
    weights, present = edge_weights(matrix, negative)
    return for_all_regions(weights.sum(axis=1), present)


def clustering(matrix: np.ndarray, negative: str = "zero") -> np.ndarray:
    """Each region's weighted clustering coefficient; 0 with fewer than two neighbours."""
    weights, present = edge_weights(matrix, negative)
    return for_all_regions(triangles(weights) / np.maximum(neighbour_pairs(weights), 1), present)


def triangles(weights: np.ndarray) -> np.ndarray:
    roots = np.cbrt(weights)
    return np.vecdot(roots @ roots.T, roots)


def neighbour_pairs(weights: np.ndarray) -> np.ndarray:
    degrees = (weights > 0).sum(axis=1, dtype=np.int32)
    return degrees * (degrees - 1)
