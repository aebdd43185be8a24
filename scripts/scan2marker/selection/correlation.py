"""Screening of each column on its own.

Against a number or two classes, r is Pearson's correlation. Against g > 2 classes it is the
correlation ratio, √(between-class / total sum of squares). In both cases
F = (r² / (g − 1)) / ((1 − r²) / (n − g)), with g = 2 for a number, gives the two-sided p.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import betainc

from scan2marker.learning.problem import Problem
from scan2marker.selection.base import Selection, Selector
from scan2marker.selection.columns import blocks, largest, unit_columns


def screen(problem: Problem) -> tuple[np.ndarray, np.ndarray]:
    """Each column's r and uncorrected p. A constant column has r = 0 and p = 1."""
    r = correlations(problem)
    return r, p_values(r, problem)


def correlations(problem: Problem) -> np.ndarray:
    """Each column's r with the outcome."""
    r = np.empty(problem.x.shape[1])
    for block in blocks(problem.x):
        r[block] = unit_correlations(unit_columns(problem.x[:, block]), problem)
    return r


def unit_correlations(unit: np.ndarray, problem: Problem) -> np.ndarray:
    """The same for columns that have mean 0 and length 1."""
    # Unlike BLAS, einsum gives equal columns equal sums, so that ties go to the first.
    if problem.classes > 2:
        members = problem.y == np.unique(problem.y)[:, None]
        sums = np.einsum("gi,ij->gj", members / np.sqrt(members.sum(axis=1, keepdims=True)), unit)
        return np.sqrt(np.minimum((sums**2).sum(axis=0), 1))
    return np.clip(np.einsum("i,ij->j", unit_columns(problem.y[:, None])[:, 0], unit), -1, 1)


def p_values(r: np.ndarray, problem: Problem) -> np.ndarray:
    levels = max(len(np.unique(problem.y)), 2) if problem.classes else 2
    freedom = len(problem.y) - levels
    if freedom < 1:
        return np.ones_like(r)
    return betainc(freedom / 2, (levels - 1) / 2, 1 - r**2)


@dataclass(eq=False, repr=False)
class Correlation(Selector):
    """Keep the columns with an uncorrected p below `alpha`; with `top`, at most that many."""

    name = "correlation"

    alpha: float = 0.05
    top: int | None = None

    def select(self, problem: Problem) -> Selection:
        r, p = screen(problem)
        columns = p < self.alpha
        if self.top is not None:
            columns &= largest(np.abs(r), self.top)
        return Selection(columns, details={"r": r, "p": p})
