"""The usual threshold of network analysis: keep the edges that most people have."""

from dataclasses import dataclass

import numpy as np

from scan2marker.learning.problem import Problem
from scan2marker.selection.base import Selection, Selector


@dataclass(eq=False, repr=False)
class Prevalence(Selector):
    """Keep the columns that are not zero in at least `share` of the rows. No outcome is used."""

    name = "prevalence"
    supervised = False

    share: float = 0.5

    def select(self, problem: Problem) -> Selection:
        prevalence = np.count_nonzero(problem.x, axis=0) / len(problem.x)
        return Selection(prevalence >= self.share, details={"prevalence": prevalence})
