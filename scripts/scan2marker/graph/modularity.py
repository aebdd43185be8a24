"""Modularity of the communities that the Louvain method finds.

Blondel 2008, doi:10.1088/1742-5468/2008/10/P10008. With weights that sum to 1 and strengths s,
Q = sum of (w_ij - s_i s_j) over pairs in one community. Nodes are visited from the strongest
down, not at random, so the result needs no seed and does not follow the order of the regions.
"""

import numpy as np

from scan2marker.solvers.compiled import compiled


def modularity(weights: np.ndarray) -> float:
    """Q for weights of 0 or more, with at least one edge."""
    shares = weights / weights.sum()
    while True:
        strengths = shares.sum(axis=1)
        labels = _move_nodes(shares, strengths, np.argsort(-strengths, kind="stable"))
        members = (labels == np.unique(labels)[:, None]).astype(np.float64)
        if len(members) == len(shares):
            return float(np.trace(shares) - strengths @ strengths)
        shares = members @ shares @ members.T


@compiled
def _move_nodes(shares: np.ndarray, strengths: np.ndarray, order: np.ndarray) -> np.ndarray:
    """Move each node to the community that raises Q most, until none gains."""
    size = len(shares)
    labels: np.ndarray = np.arange(size)
    totals, gains = strengths.copy(), np.empty(size)
    moved = True
    while moved:
        moved = False
        for node in order:
            best = own = labels[node]
            totals[own] -= strengths[node]
            for community in range(size):
                gains[community] = -strengths[node] * totals[community]
            for other in range(size):
                if other != node:
                    gains[labels[other]] += shares[node, other]
            for community in range(size):
                if gains[community] > gains[best] + 1e-14:
                    best = community
            labels[node] = best
            totals[best] += strengths[node]
            moved |= best != own
    return labels
