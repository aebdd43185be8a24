"""The settings of each model. A hyperparameter left out is tuned inside the training rows."""

from typing import ClassVar, Literal

from pydantic import Field, field_validator

from scan2marker.study.own_estimator import OwnEstimator
from scan2marker.study.settings import Settings


class ModelSettings(Settings):
    tasks: ClassVar[frozenset[str]] = frozenset({"binary", "multiclass", "regression"})
    # Whether the fitted model, and so its saved file, holds the features of training rows.
    keeps_rows: ClassVar[bool] = False


class PlsSettings(ModelSettings):
    """Partial least squares; for classes, its discriminant analysis."""

    components: int | None = Field(None, ge=1, le=100)
    """The number of components, cut to the number of features. Left out: tuned from 1 to 10."""


class RidgeSettings(ModelSettings):
    """Least squares with a penalty on the squared coefficients."""

    alpha: float | None = Field(None, gt=0, le=1e12)
    """The penalty, on standardised features. Left out: tuned by leaving out each person in turn."""


class SvmLinearSettings(ModelSettings):
    """A support vector machine with a linear kernel."""

    cost: float | None = Field(None, gt=0, le=1e4)
    """C, the price of a row on the wrong side of the margin. Left out: tuned."""


class SvmRbfSettings(SvmLinearSettings):
    """A support vector machine with the kernel exp(-gamma × squared distance)."""

    keeps_rows: ClassVar[bool] = True

    gamma: float | None = Field(None, gt=0, le=1e4)
    """The kernel's gamma times the number of features, so that 1 is usual. Left out: tuned."""


class NnSettings(ModelSettings):
    """The outcome of the nearest training row, by Euclidean distance."""

    keeps_rows: ClassVar[bool] = True


class KnnSettings(NnSettings):
    """A vote, or for a regression the mean, of the nearest training rows."""

    neighbours: int | None = Field(None, ge=1)
    """How many rows vote, cut to the number of training rows. Left out: tuned from 1 to 51."""


class RandomForestSettings(ModelSettings):
    """Breiman's random forest, on bootstraps of people that are balanced by class."""

    trees: int = Field(100, ge=1, le=10_000)
    """The number of trees."""
    features: Literal["sqrt"] | float = "sqrt"
    """The share of the features tried at a split, or `sqrt` for the root of their number."""
    min_split: int | None = Field(None, ge=2)
    """A node with fewer rows is not split. Left out: tuned on the out-of-bag rows."""

    @field_validator("features")
    @classmethod
    def _is_share(cls, value: str | float) -> str | float:
        if not isinstance(value, str) and not 0 < value <= 1:
            raise ValueError("must be `sqrt` or a share above 0 and at most 1")
        return value


class LdaSettings(ModelSettings):
    """Linear discriminant analysis with equal priors."""

    tasks: ClassVar[frozenset[str]] = frozenset({"binary", "multiclass"})

    shrinkage: float | None = Field(None, ge=0, le=1)
    """How far the covariance moves towards a multiple of the identity; 0 is the classical method.
    Left out: Ledoit and Wolf's estimate from the training rows."""


class CustomModelSettings(ModelSettings, OwnEstimator):
    """Your own scikit-learn classifier or regressor. It is validated, but never saved."""


MODELS: dict[str, type[ModelSettings]] = {
    "nn": NnSettings,
    "knn": KnnSettings,
    "svm_linear": SvmLinearSettings,
    "svm_rbf": SvmRbfSettings,
    "random_forest": RandomForestSettings,
    "lda": LdaSettings,
    "pls": PlsSettings,
    "ridge": RidgeSettings,
    "custom": CustomModelSettings,
}
