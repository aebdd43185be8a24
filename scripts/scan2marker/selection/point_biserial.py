"""Removal of redundant columns, then a threshold on the correlation with the outcome.

Stefano et al. (2020), BMC Bioinformatics 21(Suppl 8):325. The point-biserial correlation is
Pearson's r with a two-class outcome; other outcomes use the r of `correlation`.
"""

from dataclasses import dataclass

import numpy as np

from scan2marker.learning.problem import Problem
from scan2marker.selection.base import Selection, Selector
from scan2marker.selection.columns import ranking, unit_columns
from scan2marker.selection.correlation import correlations

BLOCK = 256


@dataclass(eq=False, repr=False)
class PointBiserial(Selector):
    """Keep columns with |r| above `threshold`, unless a better one that is kept correlates with
    them above `redundancy`."""

    name = "point_biserial"

    threshold: float = 0.25
    redundancy: float = 0.9

    def select(self, problem: Problem) -> Selection:
        r, _, _ = correlations(problem)
        # A column can only be removed by a better one, so the threshold may come first.
        order = ranking(np.abs(r))[: np.count_nonzero(np.abs(r) > self.threshold)]
        x = np.ascontiguousarray(unit_columns(problem.x[:, order]).T)
        kept = np.ones(len(order), dtype=bool)
        for start in range(0, len(order), BLOCK):
            similarity = np.abs(x[start : start + BLOCK] @ x[start:].T)
            distinct = np.minimum(similarity, 1) <= self.redundancy
            for i, row in enumerate(distinct):
                if kept[start + i]:
                    kept[start + i + 1 :] &= row[i + 1 :]
        columns = np.zeros(len(r), dtype=bool)
        columns[order[kept]] = True
        return Selection(columns, details={"r": r})
