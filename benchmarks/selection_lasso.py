"""One LASSO penalty search of 10 x 10 folds, with the same folds and grid for every tool, and one
robust selection at the paper's settings. Needs python-glmnet and adelie."""

from timing import compare, cpu_seconds  # isort: skip

import warnings

import adelie
import numpy as np
from glmnet import ElasticNet
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LassoCV
from sklearn.preprocessing import scale

from scan2marker.learning.folds import assign_folds
from scan2marker.selection import LassoSelector, RobustSelector
from selection_data import barcelona, planted_edges


def glmnet_path(x, y, grid):
    ElasticNet(lambda_path=grid, n_splits=0, standardize=False).fit(x, y)


def adelie_path(x, y, grid):
    glm = adelie.glm.gaussian(y)
    adelie.grpnet(np.asfortranarray(x), glm, lmda_path=grid, early_exit=False, progress_bar=False)


def measure(title, problem, repeats=10):
    """The compiled peers only fit the paths: their own cross-validation would cost them more."""
    selector = LassoSelector(repeats, rise=None)
    grid = selector.select(problem).details["penalties"]
    x, y = scale(problem.x[:, problem.x.std(axis=0) > 0]), problem.y
    rng = np.random.default_rng(problem.seed)
    folds = [assign_folds(y, 2, problem.groups, 10, rng) for _ in range(repeats)]
    splits = [(np.flatnonzero(f != k), np.flatnonzero(f == k)) for f in folds for k in range(10)]

    def paths(fit):
        for train in [slice(None), *(train for train, _ in splits)]:
            fit(x[train], y[train], grid)

    peers = {
        "python-glmnet": cpu_seconds(lambda: paths(glmnet_path), 2),
        "adelie": cpu_seconds(lambda: paths(adelie_path), 2),
        "LassoCV": cpu_seconds(lambda: LassoCV(alphas=grid, cv=splits).fit(x, y), 1),
    }
    compare(title, cpu_seconds(lambda: selector.select(problem)), peers)
    if min(x.shape) > 200:
        seconds = cpu_seconds(lambda: LassoSelector(repeats).select(problem))
        compare(f"{title}, stopping early as by default", seconds, peers)


if __name__ == "__main__":
    warnings.simplefilter("ignore", ConvergenceWarning)
    measure("Simulated, 78 x 3,570", planted_edges(1.2, 0, subjects=78)[0])
    measure("Real, 131 x 2,850", barcelona())
    measure("Simulated, 78 x 79,800, one repeat", planted_edges(1.2, 0, 78, 400)[0], 1)
    measure("Simulated, 40 x 28", planted_edges(1.2, 7, 40, 8)[0])
    for rows, regions in (950, 7), (950, 18), (300, 60), (950, 100):
        problem = planted_edges(0.5, 7, rows, regions)[0]
        measure(f"Simulated, {problem.x.shape}, one repeat", problem, 1)
    for title, problem in ("79 x 3,570", planted_edges(1.2, 0)[0]), ("real", barcelona()):
        robust = RobustSelector(repeats=10, rounds=len(problem.y))
        seconds = cpu_seconds(lambda: robust.select(problem), 2)  # noqa: B023
        compare(f"Robust at the paper's settings, {title}", seconds, {})
