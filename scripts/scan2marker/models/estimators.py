"""The models as scikit-learn estimators. Their parameters are those of a study file."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from scan2marker.learning.arguments import group_codes, refuse_gaps, seed_from
from scan2marker.learning.problem import Problem
from scan2marker.learning.scaling import standardise
from scan2marker.models.registry import apply_model, fit_model
from scan2marker.study.models import MODELS


class Model(BaseEstimator):
    """Standardises X itself. After `fit`, `chosen_` holds the settings that tuning chose."""

    name: str

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Rows that share a value of `groups` stay together while hyperparameters are tuned."""
        parameters = self.get_params(deep=False)
        seed = seed_from(parameters.pop("random_state", 0))
        settings = MODELS[self.name].model_validate(parameters).model_dump()
        refuse_gaps(y, "y")
        X, y = validate_data(self, X, y, dtype=np.float64, order="C", ensure_min_samples=2)
        y, classes = self._encode(y)
        scaled = X.copy()
        self.centre_, self.gain_ = standardise(scaled)
        problem = Problem(scaled, y, classes, group_codes(X, groups), seed)
        self.state_ = fit_model(self.name, settings, problem)
        self.chosen_ = self.state_["chosen"]
        return self

    def _encode(self, y: np.ndarray) -> tuple[np.ndarray, int]:
        if y.dtype.kind in "US" or (y.dtype == object and isinstance(y[0], str)):
            raise ValueError("y holds text, and a regressor needs numbers. Use a classifier.")
        return y.astype(np.float64), 0

    def _scores(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, reset=False)
        return apply_model(self.state_, (X - self.centre_) * self.gain_)

    @property
    def coef_(self) -> np.ndarray:
        """Of a linear model, in the units of X. Classifiers have a row for each score."""
        if "coefficients" not in getattr(self, "state_", ()):
            raise AttributeError("only a fitted linear model has coef_ and intercept_")
        coefficients = self.state_["coefficients"] * self.gain_
        return coefficients[0] if isinstance(self, Regressor) else coefficients

    @property
    def intercept_(self) -> np.ndarray:
        shift = self.coef_ @ self.centre_
        return self.state_["intercepts"].reshape(np.shape(shift)) - shift


class Regressor(RegressorMixin, Model):
    def predict(self, X: Any) -> np.ndarray:
        return self._scores(X)


class Classifier(ClassifierMixin, Model):
    def _encode(self, y: np.ndarray) -> tuple[np.ndarray, int]:
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("y has one class only; a classifier needs two.")
        return codes.astype(np.float64), len(self.classes_)

    def decision_function(self, X: Any) -> np.ndarray:
        """Scores that weigh classes equally. For probabilities, use CalibratedClassifierCV."""
        return self._scores(X)

    def predict(self, X: Any) -> np.ndarray:
        scores = self._scores(X)
        return self.classes_[scores.argmax(axis=1) if scores.ndim == 2 else (scores > 0) * 1]


@dataclass(eq=False, repr=False)
class _Pls:
    name = "pls"

    components: int | None = None
    random_state: Any = None


class PlsClassifier(_Pls, Classifier):
    """Partial least squares discriminant analysis."""


class PlsRegressor(_Pls, Regressor):
    """Partial least squares regression."""


@dataclass(eq=False, repr=False)
class _Ridge:
    name = "ridge"

    alpha: float | None = None


class RidgeClassifier(_Ridge, Classifier):
    """Ridge regression on targets of +1 and -1."""


class RidgeRegressor(_Ridge, Regressor):
    """Ridge regression."""


@dataclass(eq=False, repr=False)
class _SvmLinear:
    name = "svm_linear"

    cost: float | None = None
    random_state: Any = None


class SvmLinearClassifier(_SvmLinear, Classifier):
    """A linear support vector machine."""


class SvmLinearRegressor(_SvmLinear, Regressor):
    """Linear support vector regression."""


@dataclass(eq=False, repr=False)
class _SvmRbf:
    name = "svm_rbf"

    cost: float | None = None
    gamma: float | None = None
    random_state: Any = None


class SvmRbfClassifier(_SvmRbf, Classifier):
    """A support vector machine with a Gaussian kernel."""


class SvmRbfRegressor(_SvmRbf, Regressor):
    """Support vector regression with a Gaussian kernel."""


class _Nn:
    name = "nn"


class NnClassifier(_Nn, Classifier):
    """The class of the nearest training row."""


class NnRegressor(_Nn, Regressor):
    """The outcome of the nearest training row."""


@dataclass(eq=False, repr=False)
class _Knn:
    name = "knn"

    neighbours: int | None = None


class KnnClassifier(_Knn, Classifier):
    """A vote of the nearest training rows."""


class KnnRegressor(_Knn, Regressor):
    """The mean outcome of the nearest training rows."""


@dataclass(eq=False, repr=False)
class _RandomForest:
    name = "random_forest"

    trees: int = 100
    features: str | float = "sqrt"
    min_split: int | None = None
    random_state: Any = None


class RandomForestClassifier(_RandomForest, Classifier):
    """A random forest on bootstraps that are balanced by class."""


class RandomForestRegressor(_RandomForest, Regressor):
    """A random forest for a numeric outcome."""


@dataclass(eq=False, repr=False)
class LdaClassifier(Classifier):
    """Linear discriminant analysis with equal priors."""

    name = "lda"

    shrinkage: float | None = None
