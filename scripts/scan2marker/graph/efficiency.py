"""Local efficiency: how well a region's neighbours communicate without it.

For region i with k neighbours, summed over ordered pairs of them, on paths among the neighbours:

    wang     sum (w_ij w_ih)^(1/3) / d_jh / (k (k - 1))      d on lengths w^(-1/3)
    rubinov  sum (w_ij w_ih / d_jh)^(1/3) / (k (k - 1))      d on lengths 1 / w

Wang 2016, doi:10.1162/NECO_a_00914; Rubinov and Sporns 2010, doi:10.1016/j.neuroimage.2009.10.003.

Floyd-Warshall may admit stops in any order, so regions share the work for the neighbours that
they have in common: admit those, halve the set of regions, and repeat. On a full matrix that
takes n^3 log n steps in place of n^4.
"""

import numpy as np

from scan2marker.graph.matrix import edge_weights, for_all_regions
from scan2marker.graph.paths import FAR, allow_stops, edge_lengths
from scan2marker.graph.weights import neighbour_pairs
from scan2marker.solvers.compiled import compiled


def local_efficiency(
    matrix: np.ndarray, definition: str = "wang", negative: str = "zero"
) -> np.ndarray:
    """Each region's weighted local efficiency; 0 with fewer than two neighbours."""
    if definition not in ("wang", "rubinov"):
        raise ValueError(f"definition must be 'wang' or 'rubinov', not {definition!r}")
    weights, present = edge_weights(matrix, negative)
    sums = np.zeros(len(weights))
    if len(weights):
        roots, linked = np.cbrt(weights), weights > 0
        lengths = edge_lengths(roots if definition == "wang" else weights)
        order = _alike_together(linked)
        _sum_neighbourhoods(lengths, roots, linked, order, definition == "rubinov", sums)
    return for_all_regions(sums / np.maximum(neighbour_pairs(weights), 1), present)


def _alike_together(linked: np.ndarray) -> np.ndarray:
    """The regions in a chain, each followed by the one whose neighbours differ least."""
    signs = np.where(linked, np.float32(1), np.float32(-1))
    agreement = signs @ signs.T
    order = np.zeros(len(linked), dtype=np.int64)
    for place in range(1, len(order)):
        agreement[:, order[place - 1]] = -np.inf
        order[place] = agreement[order[place - 1]].argmax()
    return order


@compiled
def _sum_neighbourhoods(
    lengths: np.ndarray,
    roots: np.ndarray,
    linked: np.ndarray,
    order: np.ndarray,
    cube_root: bool,
    sums: np.ndarray,
) -> None:
    # A task: a stretch of `order`, and its parent's distances, nodes and stops already admitted.
    size = len(order)
    tasks = [(0, size, lengths, np.arange(size), np.zeros(size, dtype=np.bool_))]
    while tasks:
        first, last, inherited, candidates, admitted = tasks.pop()
        places, nodes = np.empty_like(candidates), np.empty_like(candidates)
        stops = np.empty_like(candidates)
        common = np.empty(len(candidates), dtype=np.bool_)
        kept = new = 0
        for place, node in enumerate(candidates):
            links = 0
            for position in range(first, last):
                links += linked[node, order[position]]
            if links:
                places[kept], nodes[kept], common[kept] = place, node, links == last - first
                if common[kept] and not admitted[place]:
                    stops[new] = kept
                    new += 1
                kept += 1
        distances = np.zeros((kept, kept))
        for i in range(kept):
            for j in range(i):
                distances[i, j] = inherited[places[i], places[j]]
        allow_stops(distances, stops[:new])
        if last - first > 1:
            middle = (first + last) // 2
            tasks.append((first, middle, distances, nodes[:kept], common))
            tasks.append((middle, last, distances, nodes[:kept], common))
        else:
            sums[order[first]] = _pair_sum(distances, roots[order[first]], nodes, cube_root)


@compiled(fastmath={"reassoc", "contract"})
def _pair_sum(
    distances: np.ndarray, roots: np.ndarray, nodes: np.ndarray, cube_root: bool
) -> float:
    near, total = np.empty(len(distances)), 0.0
    for i in range(len(distances)):
        near[i], row = roots[nodes[i]], 0.0
        if cube_root:
            for j in range(i):
                row += near[j] / np.cbrt(distances[i, j]) if distances[i, j] < FAR else 0.0
        else:
            for j in range(i):
                row += near[j] / distances[i, j] if distances[i, j] < FAR else 0.0
        total += near[i] * row
    return 2 * total
