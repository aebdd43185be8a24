"""Features that two methods pick again and again as people are left out.

Schiavi et al. (2022), "Classification of multiple sclerosis patients based on structural
disconnection: a robust feature selection approach". Each round leaves out one person and
runs both `lasso` and `ifs`. A feature is kept if each picks it in more than half of the rounds.
"""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, fields, replace

import numpy as np

from scan2marker.learning.folds import assign_folds
from scan2marker.learning.problem import Problem
from scan2marker.selection.base import Replicate, ReplicatedSelector, Selection
from scan2marker.selection.ifs import Ifs
from scan2marker.selection.lasso import Lasso


@dataclass(eq=False, repr=False)
class Robust(ReplicatedSelector, Ifs, Lasso):
    """The arguments are those of `robust` in a study file. `selection_.details` has each column's
    `lasso_frequency` and `ifs_frequency`."""

    name = "robust"

    repeats: int = 1
    _: KW_ONLY
    rounds: int = 100
    frequency: float = 0.5

    def replicates(self, problem: Problem) -> int:
        return min(len(np.unique(problem.groups)), self.rounds)

    def replicator(self, problem: Problem) -> Callable[[int], Replicate]:
        lasso = Lasso(**{field.name: getattr(self, field.name) for field in fields(Lasso)})
        ifs = Ifs(**{field.name: getattr(self, field.name) for field in fields(Ifs)})
        rng = np.random.default_rng(problem.seed)
        fold = assign_folds(problem.y, problem.classes, problem.groups, self.rounds, rng)
        seeds = rng.integers(2**31, size=self.rounds)

        def run(i: int) -> Replicate:
            if (fold == i).all():
                return dict.fromkeys(("lasso", "ifs"), np.zeros(problem.x.shape[1], dtype=bool))
            rest = replace(problem.rows(fold != i), seed=int(seeds[i]))
            return {"lasso": lasso.select(rest).columns, "ifs": ifs.select(rest).columns}

        return run

    def combine(self, problem: Problem, results: list[Replicate]) -> Selection:
        lasso = np.mean([result["lasso"] for result in results], axis=0)
        ifs = np.mean([result["ifs"] for result in results], axis=0)
        return Selection(
            np.minimum(lasso, ifs) > self.frequency,
            details={"lasso_frequency": lasso, "ifs_frequency": ifs},
        )
