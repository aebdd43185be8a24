"""The baseline: no selection."""

from dataclasses import dataclass

import numpy as np

from scan2marker.learning.problem import Problem
from scan2marker.selection.base import Selection, Selector


@dataclass(eq=False, repr=False)
class KeepAll(Selector):
    """Keep every column."""

    name = "none"
    supervised = False

    def select(self, problem: Problem) -> Selection:
        return Selection(np.ones(problem.x.shape[1], dtype=bool))
