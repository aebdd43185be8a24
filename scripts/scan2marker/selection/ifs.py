"""Infinite Feature Selection (Roffo, Melzi and Cristani 2015; Roffo et al. 2020).

Features are the nodes of a graph A, and a feature's score sums the paths of every length from it:

    c = Σ_{l ≥ 1} (rA)ˡ 1 = ((I − rA)⁻¹ − I) 1,   r = 0.9 / spectral radius of A.

Supervised, A = ssᵀ, where s is a weighted sum of Fisher score, mutual information and standard
deviation, each scaled to [0, 1]. Then c = 9 s Σs / Σs². Unsupervised,
Aᵢⱼ = α max(σᵢ, σⱼ) + (1 − α)(1 − |Spearman's ρᵢⱼ|), with σ as a share of the largest.
"""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass

import numpy as np
from scipy.special import entr

from scan2marker.learning.problem import Problem
from scan2marker.selection.base import Selection, Selector
from scan2marker.selection.columns import blocks, largest, unit_columns
from scan2marker.selection.correlation import correlations, p_values
from scan2marker.selection.progress import Progress

DAMPING = 0.9
MOST_TERMS = 300
"""0.9 to this power is rounding."""
CUTS = (-0.6745, 0.0, 0.6745)
"""Mutual information bins z-scores at the normal quartiles."""
GRAPH_BLOCK = 512
GRAPH_BYTES = 400 << 20
"""The part of the graph that is kept between terms. The rest is computed again."""


@dataclass(eq=False, repr=False)
class Ifs(Selector):
    """The arguments are those of `ifs` in a study file. `selection_.details` has the `scores`."""

    name = "ifs"

    _: KW_ONLY
    supervised: bool = True
    fisher: float = 0.7
    information: float = 0.3
    spread: float = 0.0
    alpha: float = 0.5
    top: int | None = None
    discovery_rate: float = 0.1

    def select(self, problem: Problem) -> Selection:
        r, mean, spread = correlations(problem)
        varies = spread > 0
        scores, count = np.zeros(len(varies)), 0
        if varies.any() and self.supervised:
            information = _information(problem, mean, spread) if self.information else r * 0
            scores[varies] = self._supervised(r[varies], information[varies], spread[varies])
            count = _discoveries(
                p_values(r[varies], problem, self.discovery_rate), self.discovery_rate
            )
        elif varies.any():
            report = Progress(self.name, MOST_TERMS, "terms at most", self.verbose)
            scores[varies] = _unsupervised(problem.x, spread, self.alpha, report)
            count = int(np.ceil(np.sqrt(varies.sum())))
        columns = largest(np.where(varies, scores, -1), self.top or count) & varies
        return Selection(columns, details={"scores": scores})

    def _supervised(self, r: np.ndarray, information: np.ndarray, spread: np.ndarray) -> np.ndarray:
        fisher = r**2 / np.maximum(1 - r**2, 1e-12)
        s = (
            self.fisher * _to_unit_range(fisher)
            + self.information * _to_unit_range(information)
            + self.spread * _to_unit_range(spread)
        )
        return DAMPING / (1 - DAMPING) * s * s.sum() / ((s**2).sum() or 1)


def _discoveries(p: np.ndarray, rate: float) -> int:
    """How many pass Benjamini and Hochberg's rule."""
    places = np.arange(1, len(p) + 1)
    return int(places[np.sort(p) <= rate * places / len(p)].max(initial=0))


def _to_unit_range(values: np.ndarray) -> np.ndarray:
    return values / (values.max() or 1)


def _ranks(lines: np.ndarray) -> np.ndarray:
    """Each line's ranks from 1; equal values share their mean. Importing scipy.stats is slow."""
    order = np.argsort(lines, axis=1)
    is_first = np.diff(np.take_along_axis(lines, order, axis=1), prepend=-np.inf) > 0
    firsts = np.flatnonzero(is_first)
    sizes = np.diff(firsts, append=lines.size)
    shared = np.repeat(firsts % lines.shape[1] + (sizes + 1) / 2, sizes)
    ranks = np.empty(lines.shape)
    np.put_along_axis(ranks, order, shared.reshape(lines.shape), axis=1)
    return ranks


def _information(problem: Problem, mean: np.ndarray, spread: np.ndarray) -> np.ndarray:
    """The mutual information of each binned column with the classes, or a number's quartiles."""
    x, y, n = problem.x, problem.y, len(problem.y)
    if not problem.classes:
        y = np.digitize(_ranks(y[None])[0] / n, (0.25, 0.5, 0.75), right=True)
    members = (y == np.unique(y)[:, None]).astype(np.float32)
    sizes, limits = members.sum(axis=1), mean + np.outer(CUTS, spread)
    # A value at the mean, as counts often are, is below it however the mean was rounded.
    limits += 1e-9 * spread
    above = np.zeros((len(CUTS) + 1, len(members), x.shape[1]), dtype=np.float32)
    above[0] = sizes[:, None]
    for rows in blocks(n, x.shape[1]):
        for total, limit in zip(above[1:], limits, strict=True):
            total += members[:, rows] @ (x[rows] > limit).astype(np.float32)
    counts = -np.diff(above.astype(np.intp), axis=0, append=0)
    terms = entr(np.arange(n + 1) / n)
    joint = terms[counts].sum(axis=(0, 1))
    apart = terms[counts.sum(axis=1)].sum(axis=0) + terms[sizes.astype(np.intp)].sum()
    return np.maximum(apart - joint, 0).round(12)


def _unsupervised(
    x: np.ndarray, spread: np.ndarray, alpha: float, report: Callable[[int], None]
) -> np.ndarray:
    ranks = np.empty(x.shape[::-1], dtype=np.float32)
    for block in blocks(len(ranks), len(x)):
        ranks[block] = unit_columns(_ranks(np.ascontiguousarray(x[:, block].T)).T).T
    ranks, sigma = ranks[spread > 0], _to_unit_range(spread[spread > 0])
    order = np.argsort(sigma, kind="stable")
    parts = [slice(start, start + GRAPH_BLOCK) for start in range(0, len(ranks), GRAPH_BLOCK)]
    kept: dict[tuple[int, int], np.ndarray] = {}

    def times(vector: np.ndarray) -> np.ndarray:
        single, similar = vector.astype(np.float32), np.zeros(len(vector))
        for i, a in enumerate(parts):
            for j, b in enumerate(parts[: i + 1]):
                if (block := kept.get((i, j))) is None:
                    block = ranks[a] @ ranks[b].T
                    np.abs(block, out=block)
                    if len(kept) * 4 * GRAPH_BLOCK**2 < GRAPH_BYTES:
                        kept[i, j] = block
                similar[a] += block @ single[b]
                if i != j:
                    similar[b] += single[a] @ block
        # In order of σ, max(σᵢ, σⱼ) is σᵢ up to i and σⱼ after it.
        weighted = np.cumsum((sigma * vector)[order])
        wide = np.empty(len(vector))
        wide[order] = sigma[order] * np.cumsum(vector[order]) + weighted[-1] - weighted
        return alpha * wide + (1 - alpha) * np.maximum(vector.sum() - similar, 0)

    return _sum_of_paths(times, len(ranks), report)


def _sum_of_paths(
    times: Callable[[np.ndarray], np.ndarray], width: int, report: Callable[[int], None]
) -> np.ndarray:
    """c, from products with A. The terms soon all point along A's leading eigenvector: their
    growth is then the spectral radius, and the rest of the series is geometric."""
    terms = [np.full(width, width**-0.5)]
    growth: list[float] = []
    while len(growth) < MOST_TERMS:
        product = times(terms[-1])
        if not product.any():
            return np.zeros(width)
        growth.append(float(np.linalg.norm(product)))
        terms.append(product / growth[-1])
        report(len(growth))
        if np.linalg.norm(terms[-1] - terms[-2]) < 1e-6:
            break
    weights = np.sqrt(width) * np.cumprod(DAMPING * np.array(growth) / growth[-1])
    weights[-1] /= 1 - DAMPING
    return np.einsum("l,lj->j", weights, np.array(terms[1:]))
