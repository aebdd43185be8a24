"""k nearest neighbours (Cover and Hart 1967): the weighted mean target of the nearest rows.

A vote weighs the inverse of its class's size. Rows that tie with the k-th nearest all vote, so
neither the order of the rows nor rounding decides. k is tuned by leaving out each group in turn.
"""

import numpy as np

from scan2marker.learning.problem import Problem, State
from scan2marker.models.tuning import best_candidate
from scan2marker.solvers.neighbours import votes
from scan2marker.solvers.targets import row_weights, targets

NEIGHBOURS = np.array([51, 35, 25, 19, 15, 11, 9, 7, 5, 3, 1])


def fit(problem: Problem, neighbours: int | None = None) -> State:
    x, target, weights = problem.x, targets(problem), row_weights(problem)
    if neighbours is None:
        counts = NEIGHBOURS[max(len(x) // 2, 1) >= NEIGHBOURS]
        held_out = votes(x, x, target, weights, counts, problem.groups)
        neighbours = int(counts[best_candidate(problem, held_out)])
    neighbours = min(neighbours, len(x))
    return {
        "rows": x,
        "targets": target,
        "weights": weights,
        "neighbours": neighbours,
        "chosen": {"neighbours": neighbours},
    }


def apply(state: State, x: np.ndarray) -> np.ndarray:
    rows, target, weights = (
        np.ascontiguousarray(state[name], dtype=np.float64)
        for name in ("rows", "targets", "weights")
    )
    return votes(x, rows, target, weights, np.array([int(state["neighbours"])]))[0].T
