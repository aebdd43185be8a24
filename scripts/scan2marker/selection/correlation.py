"""Screening of each column on its own.

Against a number or two classes, r is Pearson's correlation. Against g > 2 classes it is the
correlation ratio, √(between-class / total sum of squares). In both cases
F = (r² / (g − 1)) / ((1 − r²) / (n − g)), with g = 2 for a number, gives the two-sided p.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import betainc, betaincinv

from scan2marker.learning.problem import Problem
from scan2marker.selection.base import Selection, Selector
from scan2marker.selection.columns import ROUNDING, blocks, largest, unit_columns


def correlations(problem: Problem) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each column's r with the outcome, its mean and its SD. A constant one's r and SD are 0."""
    x, y, n = problem.x, problem.y, len(problem.y)
    if problem.classes > 2:
        members = y == np.unique(y)[:, None]
        sizes = members.sum(axis=1, keepdims=True)
        contrasts = (members - sizes / n) / np.sqrt(sizes)
    else:
        contrasts = unit_columns(y[:, None]).T
    weights = np.vstack([np.full(n, n**-0.5), contrasts])
    sums, squares = np.zeros((len(weights), x.shape[1])), np.zeros(x.shape[1])
    for rows in blocks(n, x.shape[1]):
        # Less the first row, a mean cannot dwarf the spread, so one pass is exact enough.
        part = x[rows] - x[0]
        squares += np.einsum("ij,ij->j", part, part)
        # Unlike BLAS, einsum gives equal columns equal sums, so that ties go to the first.
        sums += np.einsum("gi,ij->gj", weights[:, rows], part)
    spread = np.sqrt(np.maximum(squares - sums[0] ** 2, 0))
    explained = np.linalg.norm(sums[1:], axis=0) if problem.classes > 2 else sums[1]
    varies = spread > ROUNDING * np.abs(x[0])
    r = np.divide(explained, spread, out=np.zeros_like(spread), where=varies)
    return np.clip(r, -1, 1), x[0] + sums[0] / np.sqrt(n), varies * spread / np.sqrt(n)


def p_values(r: np.ndarray, problem: Problem, alpha: float = 1) -> np.ndarray:
    """Each uncorrected p. Those above `alpha` may be given as 1, which saves most of the time."""
    levels = max(len(np.unique(problem.y)), 2) if problem.classes else 2
    shape, p = ((len(problem.y) - levels) / 2, (levels - 1) / 2), np.ones_like(r)
    if shape[0] > 0:
        unexplained = 1 - r**2
        small = np.flatnonzero((unexplained <= betaincinv(*shape, alpha) + 1e-9) & (r != 0))
        p[small] = betainc(*shape, unexplained[small])
    return p


@dataclass(eq=False, repr=False)
class Correlation(Selector):
    """Keep the columns with an uncorrected p below `alpha`; with `top`, at most that many.

    `selection_.details` has each column's `r`, and the `p` of those that are kept.
    """

    name = "correlation"

    alpha: float = 0.05
    top: int | None = None

    def select(self, problem: Problem) -> Selection:
        r, _, _ = correlations(problem)
        p = p_values(
            r if self.top is None else r * largest(np.abs(r), self.top), problem, self.alpha
        )
        columns = p < self.alpha
        return Selection(columns, details={"r": r, "p": np.where(columns, p, np.nan)})
