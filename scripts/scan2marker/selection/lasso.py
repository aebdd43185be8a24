"""The features of the LASSO whose penalty has the least cross-validated squared error.

Columns are z-scored and the loss is squared error, for classes too: two classes are 0 and 1, and
more are each fitted against the rest with one penalty, keeping every column that any of them uses.
"""

from dataclasses import KW_ONLY, dataclass

import numpy as np

from scan2marker.learning.folds import assign_folds
from scan2marker.learning.problem import Problem
from scan2marker.selection.base import Selection, Selector
from scan2marker.selection.columns import varying
from scan2marker.selection.progress import Progress
from scan2marker.solvers.lasso import NEGLIGIBLE, Paths, lasso_paths
from scan2marker.solvers.lasso_descent import held_out_errors
from scan2marker.solvers.lasso_design import Design, design_of

LARGE = 200
"""With more rows and more columns than this, exact paths are slow at the small penalties."""
SMALL_WORK = 1e11
"""Paths times rows² times columns that are solved in one batch."""


@dataclass(eq=False, repr=False)
class Lasso(Selector):
    """The arguments are those of `lasso` in a study file.

    `selection_.details` has the `penalties` (scikit-learn's alphas for z-scored columns), their
    mean squared `errors` (NaN where not tried), and the chosen `coefficients` of the z-scored
    columns, in a row for each class if there are more than two.
    """

    name = "lasso"

    repeats: int = 10
    folds: int = 10
    _: KW_ONLY
    penalties: int = 100
    smallest: float = 0.01
    rise: float | None = 0.05

    def select(self, problem: Problem) -> Selection:
        x, y = problem.x, problem.y
        several = problem.classes > 2
        targets = 1.0 * (y == np.arange(problem.classes)[:, None]) if several else y[None]
        targets = (targets - targets.mean(axis=1, keepdims=True)) * varying(targets.T)[:, None]
        length = np.linalg.norm(targets, axis=1).max() or 1.0
        targets /= length
        design = design_of(x, np.flatnonzero(varying(x)))
        largest = float(np.abs(targets.astype(np.float32) @ design.panels).max(initial=0))
        grid = largest * np.geomspace(1, self.smallest, self.penalties)

        errors = np.full(self.penalties, np.nan)
        coefficients = np.zeros((len(targets), x.shape[1]))
        if largest > NEGLIGIBLE and len(np.unique(problem.groups)) > 1:
            tried, on_all_rows = self._cross_validate(problem, design, targets, grid)
            errors[: len(tried)] = tried * length**2
            for k in range(len(targets)):
                coefficients[k] = on_all_rows.coefficients(k, int(tried.argmin()), x.shape[1])

        unit = length / np.sqrt(len(x))
        details = {
            "penalties": grid * unit,
            "errors": errors,
            "coefficients": (coefficients if several else coefficients[0]) * unit,
        }
        return Selection(np.count_nonzero(coefficients, axis=0) > 0, details=details)

    def _cross_validate(
        self, problem: Problem, design: Design, targets: np.ndarray, grid: np.ndarray
    ) -> tuple[np.ndarray, Paths]:
        """The mean squared error of each penalty that is tried, and the paths on all rows, which
        go at least as far as the best."""
        n = len(problem.y)
        rng = np.random.default_rng(problem.seed)

        def training_masks(repeats: int) -> np.ndarray:
            masks = []
            for _ in range(repeats):
                fold = assign_folds(problem.y, problem.classes, problem.groups, self.folds, rng)
                masks.append(fold != np.unique(fold)[:, None])
            return np.concatenate(masks)

        def paths(masks: np.ndarray, grid: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
            train = np.repeat(masks, len(targets), axis=0)
            penalties = train.mean(axis=1, keepdims=True) * grid
            return np.tile(targets, (len(masks), 1)), train, penalties

        all_rows, is_large = np.ones((1, n), dtype=bool), min(n, len(design.columns)) > LARGE
        first = paths(np.vstack([all_rows, training_masks(1)]), grid)
        if is_large:
            # The first repeat finds how far down the grid to go, and which columns can matter.
            errors, columns = held_out_errors(design, *first, self.rise or np.inf)
        else:
            final = lasso_paths(design, *first, len(targets))
            errors = final.errors.sum(axis=0)

        report = Progress(self.name, self.repeats, "repeats", self.verbose)
        together = max(int(SMALL_WORK / (self.folds * n * problem.x.size)), 1)
        for done in range(1, self.repeats, together):
            report(done)
            more = paths(training_masks(min(together, self.repeats - done)), grid[: len(errors)])
            if is_large:
                errors += held_out_errors(design, *more)[0]
            else:
                errors += lasso_paths(design, *more, 0).errors.sum(axis=0)
        if is_large:
            to_best = paths(all_rows, grid[: errors.argmin() + 1])
            final = lasso_paths(design_of(problem.x, columns), *to_best, len(targets))
        return errors / (self.repeats * n), final
