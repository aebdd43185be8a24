"""The support vector machine with a linear kernel. Its state is coefficients, not rows."""

from scan2marker.learning.problem import Problem, State
from scan2marker.models.linear import apply
from scan2marker.models.svm import fit_machines, inner_products, tune

__all__ = ["apply", "fit"]

# Divided by the number of features, in proportion to which the kernel grows.
COSTS = (1 / 64, 1 / 16, 1 / 4, 1.0, 4.0, 16.0)


def fit(problem: Problem, cost: float | None = None) -> State:
    x = problem.x
    kernel = inner_products(x, cost * x.shape[1] if cost else COSTS[-1])
    if cost is None:
        _, cost = tune(problem, [kernel], [step / x.shape[1] for step in COSTS])
    duals, intercepts = fit_machines(problem, kernel, cost)
    return {"coefficients": duals @ x, "intercepts": intercepts, "chosen": {"cost": cost}}
