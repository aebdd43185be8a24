"""The selectors as scikit-learn estimators. Their parameters are those of a study file.

Workflow jobs use the plain classes, which spares each the import of scikit-learn.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, Self

import numpy as np
from joblib import Parallel, delayed
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from scan2marker.learning.arguments import group_codes, refuse_gaps, seed_from
from scan2marker.learning.problem import Problem
from scan2marker.selection.base import Replicate, Selector
from scan2marker.selection.cars import Cars
from scan2marker.selection.correlation import Correlation
from scan2marker.selection.genetic import Genetic
from scan2marker.selection.ifs import Ifs
from scan2marker.selection.lasso import Lasso
from scan2marker.selection.point_biserial import PointBiserial
from scan2marker.selection.prevalence import Prevalence
from scan2marker.selection.robust import Robust
from scan2marker.study.outcomes import MAX_CLASSES
from scan2marker.study.selectors import SELECTORS


class Estimator(SelectorMixin, BaseEstimator, Selector):
    """After `fit`, the outcome is in `selection_`. If no column is selected, `transform` gives one
    of zeros, so that a Pipeline goes on."""

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> Self:
        """Select on X. Rows that share a value of `groups` stay together in inner splits.

        Two values in y are classes, and the later in sort order is positive. Of more, text and up
        to ten different integers are classes, and other numbers are a regression's outcome.
        """
        self.selection_ = self.select(self._problem(X, y, groups))
        return self

    def _problem(self, X: Any, y: Any, groups: Any) -> Problem:
        settings = SELECTORS[self.name]
        parameters = self.get_params(deep=False)
        settings.model_validate({k: v for k, v in parameters.items() if k in settings.model_fields})
        if self.supervised:
            refuse_gaps(y, "y")
            X, y = validate_data(self, X, y, dtype=np.float64, order="C", ensure_min_samples=2)
            y, classes = self._encode(y, settings.tasks)
        else:
            X = validate_data(self, X, dtype=np.float64, order="C")
            y, classes = np.zeros(len(X)), 0
        seed = seed_from(parameters.get("random_state", 0))
        return Problem(X, y, classes, group_codes(X, groups), seed)

    def _encode(self, y: np.ndarray, tasks: frozenset[str]) -> tuple[np.ndarray, int]:
        if y.dtype == object and all(isinstance(value, Real) for value in y):
            y = np.array(y.tolist())
        values, codes = np.unique(y, return_inverse=True)
        if len(values) < 2:
            raise ValueError("y has one class only; there is nothing to select for.")
        if len(values) == 2:
            return codes.astype(np.float64), 2
        fractional = y.dtype.kind == "f" and bool((values % 1).any())
        is_score = len(values) > MAX_CLASSES or "multiclass" not in tasks
        if "regression" in tasks and (y.dtype.kind == "f" or (y.dtype.kind in "iu" and is_score)):
            return y.astype(np.float64), 0
        if "multiclass" in tasks and not fractional:
            return codes.astype(np.float64), len(values)
        raise ValueError(
            f"Unknown label type: y has {len(values)} values of type {y.dtype}, but "
            f"{type(self).__name__} takes only these outcomes: {', '.join(sorted(tasks))}."
        )

    def _transform(self, X: Any) -> Any:
        # Models refuse zero columns. On a constant one they predict the base rate, as they should.
        return super()._transform(X) if self.get_support().any() else np.zeros((X.shape[0], 1))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        names = super().get_feature_names_out(input_features)
        return names if len(names) else np.array(["nothing_selected"], dtype=object)

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return self.selection_.columns

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = self.supervised
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


class Threaded:
    """Spreads a selector's runs over `n_jobs` threads, which changes no result."""

    n_jobs: int | None

    def _map(self, run: Callable[[int], Replicate], runs: range) -> Iterator[Replicate]:
        parallel = Parallel(self.n_jobs or 1, backend="threading", return_as="generator")
        return parallel(map(delayed(run), runs))


class CorrelationSelector(Correlation, Estimator):
    __doc__ = Correlation.__doc__


class PointBiserialSelector(PointBiserial, Estimator):
    __doc__ = PointBiserial.__doc__


class PrevalenceSelector(Prevalence, Estimator):
    __doc__ = Prevalence.__doc__


@dataclass(eq=False, repr=False, kw_only=True)
class CarsSelector(Cars, Estimator):
    __doc__ = Cars.__doc__

    random_state: Any = None


@dataclass(eq=False, repr=False, kw_only=True)
class IFSSelector(Ifs, Estimator):
    __doc__ = Ifs.__doc__

    verbose: bool = False


@dataclass(eq=False, repr=False, kw_only=True)
class LassoSelector(Lasso, Estimator):
    __doc__ = Lasso.__doc__

    random_state: Any = None
    verbose: bool = False


@dataclass(eq=False, repr=False, kw_only=True)
class RobustSelector(Threaded, Robust, Estimator):
    __doc__ = Robust.__doc__

    random_state: Any = None
    n_jobs: int | None = None
    verbose: bool = False


@dataclass(eq=False, repr=False, kw_only=True)
class GeneticSelector(Threaded, Genetic, Estimator):
    __doc__ = Genetic.__doc__

    regions: Any = None
    random_state: Any = None
    n_jobs: int | None = None
    verbose: bool = False

    def _problem(self, X: Any, y: Any, groups: Any) -> Problem:
        problem = super()._problem(X, y, groups)
        if self.regions is None:
            return problem
        regions, shape = np.asarray(self.regions), (problem.x.shape[1], 2)
        if regions.shape != shape or regions.dtype.kind not in "iu" or regions.min() < -1:
            raise ValueError(
                f"regions must hold two region numbers from 0 (or -1) for each column: integers "
                f"of shape {shape}, not {regions.dtype} of shape {regions.shape}. For the upper "
                "triangle of a matrix, pass numpy.column_stack(numpy.triu_indices(n, 1))."
            )
        return replace(problem, regions=regions.astype(np.int64))
