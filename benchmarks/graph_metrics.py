"""Graph metrics beside bctpy, scipy and igraph (`pip install igraph`). Takes about two minutes."""

from timing import DATA, compare, cpu_seconds  # isort: skip

import bct
import igraph
import numpy as np
from scipy.sparse.csgraph import floyd_warshall
from sklearn.covariance import LedoitWolf

from scan2marker.graph import (
    betweenness,
    clustering,
    connectivity,
    global_measures,
    local_efficiency,
    strength,
)


def scipy_local_efficiency(w, definition="wang"):
    roots, values = np.cbrt(w), np.zeros(len(w))
    with np.errstate(divide="ignore"):
        lengths = 1 / (roots if definition == "wang" else w)
        for node, row in enumerate(roots):
            near = np.flatnonzero(row)
            if len(near) > 1:
                closeness = 1 / floyd_warshall(lengths[np.ix_(near, near)])
                np.fill_diagonal(closeness, 0)
                closeness = closeness if definition == "wang" else np.cbrt(closeness)
                values[node] = row[near] @ closeness @ row[near] / (len(near) * (len(near) - 1))
    return values


def igraph_betweenness(w):
    graph = igraph.Graph.Weighted_Adjacency(bct.invert(w), mode="undirected")
    return 2 * np.array(graph.betweenness(weights="weight"))


def bctpy_global_measures(w):
    return [
        bct.strengths_und(w).mean(),
        bct.density_und(w)[0],
        *bct.charpath(bct.distance_wei_floyd(w, "inv")[0], include_infinite=False)[1::-1],
        bct.clustering_coef_wu(w).mean(),
        bct.transitivity_wu(w),
        bct.assortativity_wei(w),
        bct.community_louvain(w, seed=0)[1],
    ]


def random_graph(size, density):
    rng = np.random.default_rng(0)
    upper = np.triu(rng.random((size, size)) * (rng.random((size, size)) < density), 1)
    return upper + upper.T


def race(task, ours, peers):
    """Peers run once, since they take seconds and compile nothing."""
    expected, seconds = [], {}
    for name, peer in peers.items():
        seconds[name] = cpu_seconds(lambda peer=peer: expected.append(peer()), 1)
        if seconds[name] < 0.2:
            seconds[name] = cpu_seconds(peer, 5)
    compare(task, cpu_seconds(ours, 5), seconds)
    print(f"    largest difference: {np.abs(np.array(expected) - ours()).max():.0e}")


def benchmark(title, w, with_bctpy, definition="wang"):
    peers = {"scipy": lambda: scipy_local_efficiency(w, definition)}
    if with_bctpy:
        peers["bctpy"] = lambda: bct.efficiency_wei(w, definition == "wang" or "original")
    race(
        f"Local efficiency ({definition}), {title}", lambda: local_efficiency(w, definition), peers
    )


def others(w):
    race(
        f"Betweenness, {len(w)} regions",
        lambda: betweenness(w),
        {
            "bctpy": lambda: bct.betweenness_wei(bct.invert(w)),
            "igraph": lambda: igraph_betweenness(w),
        },
    )
    race(
        f"Clustering, {len(w)} regions",
        lambda: clustering(w),
        {"bctpy": lambda: bct.clustering_coef_wu(w)},
    )
    race(
        f"Strength, {len(w)} regions", lambda: strength(w), {"bctpy": lambda: bct.strengths_und(w)}
    )
    series = np.random.default_rng(0).normal(size=(250, len(w)))
    for measure, peer in (
        ("pearson", lambda: np.corrcoef(series.T)),
        ("partial", lambda: LedoitWolf().fit(series)),
    ):
        ours = cpu_seconds(lambda measure=measure: connectivity(series, measure), 5)
        compare(f"Connectivity ({measure}), {len(w)} regions", ours, {"peer": cpu_seconds(peer, 5)})
    compare(
        f"Global measures, {len(w)} regions",
        cpu_seconds(lambda: global_measures(w)),
        {"bctpy": cpu_seconds(lambda: bctpy_global_measures(w))},
    )


if __name__ == "__main__":
    real = np.loadtxt(min((DATA / "ms-barcelona" / "FA").iterdir()), delimiter=",")
    benchmark("a real connectome of 76 regions", real, True)
    for definition in ("wang", "rubinov"):
        benchmark("85 regions, full", random_graph(85, 1), True, definition)
        benchmark("200 regions, half the edges", random_graph(200, 0.5), False, definition)
    benchmark("85 regions, half the edges", random_graph(85, 0.5), True)
    benchmark("200 regions, full", random_graph(200, 1), False)
    benchmark("200 regions, a tenth of the edges", random_graph(200, 0.1), False)
    benchmark("400 regions, half the edges", random_graph(400, 0.5), False)
    benchmark("400 regions, nine tenths of the edges", random_graph(400, 0.9), False)
    for size in (100, 360):
        others(random_graph(size, 0.5))
