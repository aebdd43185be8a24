"""The selectors' settings. Each class has the arguments and defaults of its estimator."""

from typing import ClassVar, Literal, Self

from pydantic import Field, model_validator

from scan2marker.study.own_estimator import OwnEstimator
from scan2marker.study.settings import Settings


class SelectorSettings(Settings):
    tasks: ClassVar[frozenset[str]] = frozenset({"binary", "multiclass", "regression"})
    """The outcomes that the selector takes."""


class NoSelectionSettings(SelectorSettings):
    """Keep every feature."""


class CorrelationSettings(SelectorSettings):
    """Keep the features that correlate with the outcome; an F-test for more than two classes."""

    alpha: float = Field(0.05, gt=0, le=1)
    """Keep features whose uncorrected p is below this."""
    top: int | None = Field(None, ge=1)
    """Keep at most this many, the strongest. With `alpha: 1`, this many."""


class CarsSettings(SelectorSettings):
    """A correlation screen, then competitive adaptive reweighted sampling with PLS."""

    tasks = frozenset({"binary", "regression"})

    alpha: float = Field(0.05, gt=0, le=1)
    """The p of the correlation screen; 1 turns the screen off."""
    runs: int = Field(50, ge=2, le=100_000)
    """Sampling runs, over which the features shrink to two."""
    folds: int = Field(5, ge=2, le=1000)
    """Folds of the cross-validation that picks the best run."""
    components: int = Field(2, ge=1, le=100)
    """PLS components."""
    sample: float = Field(0.9, gt=0, le=1)
    """The share of the rows that each run fits on."""


class GeneticSettings(SelectorSettings):
    """Rank regions by how often a genetic search keeps them, and keep the best."""

    tasks = frozenset({"binary", "multiclass"})

    runs: int = Field(50, ge=1, le=100_000)
    """Searches, each on its own split of the rows. The paper has 1000."""
    population: int = Field(100, ge=2, le=10_000)
    """Masks in a generation. The paper has 1000."""
    generations: int = Field(20, ge=1, le=1000)
    """Generations bred after the random first one. The paper has 100."""
    elites: int = Field(5, ge=1)
    """The best masks, which pass unchanged to the next generation."""
    density: float = Field(0.25, gt=0, le=1)
    """The chance that a gene starts switched on."""
    mutation: float = Field(0.1, ge=0, lt=1)
    """The chance that each gene of a child is switched off. None is ever switched on."""
    tournament: int = Field(3, ge=1, le=100)
    """A parent is the fittest of this many random masks."""
    crossover: Literal["one_point", "uniform"] = "one_point"
    """How two parents' genes are mixed."""
    test_share: float = Field(0.33, gt=0, lt=1)
    """The share of each class on which fitness is measured."""
    kernel: Literal["linear", "rbf"] = "linear"
    """The SVM's kernel."""
    cost: float = Field(1.0, gt=0, le=1000)
    """The SVM's C."""
    scale: bool = True
    """Give the SVM z-scores divided by the root of their number, so that neither units nor the
    size of a mask change what `cost` means. With false it gets the values as they are."""
    balanced: bool = True
    """Weigh the classes equally in the SVM."""
    area: Literal["trapezoid", "step"] = "trapezoid"
    """The area under the precision-recall curve; `step` is average precision."""
    top: int | None = Field(None, ge=1)
    """How many regions to keep. By default, the number with the best mean area."""
    splits: int = Field(50, ge=1, le=100_000)
    """Random splits over which that mean is taken. The paper has 1000."""

    @model_validator(mode="after")
    def _leave_room_for_children(self) -> Self:
        if self.elites >= self.population:
            raise ValueError("elites must be fewer than population")
        return self


class LassoSettings(SelectorSettings):
    """Keep the features of the LASSO whose penalty has the least cross-validated squared error."""

    repeats: int = Field(10, ge=1, le=1000)
    """Repeats of the cross-validation."""
    folds: int = Field(10, ge=2, le=1000)
    """Folds of the cross-validation."""
    penalties: int = Field(100, ge=2, le=10_000)
    """Penalties tried, evenly spaced in their logarithm."""
    smallest: float = Field(0.01, ge=1e-4, lt=1)
    """The smallest penalty, as a share of the one that keeps no feature."""
    rise: float | None = Field(0.05, gt=0)
    """With over 200 rows and features, stop lowering the penalty once the error is this share
    above its least, which saves most of the time. With null, all penalties are tried."""


class IfsSettings(SelectorSettings):
    """Infinite Feature Selection: rank features by all paths through a graph of them."""

    supervised: bool = True
    """Build the graph from the outcome; with false, from spread and rank correlation alone."""
    fisher: float = Field(0.7, ge=0, le=1)
    """Supervised: the weight of the Fisher score."""
    information: float = Field(0.3, ge=0, le=1)
    """Supervised: the weight of mutual information."""
    spread: float = Field(0.0, ge=0, le=1)
    """Supervised: the weight of the standard deviation, which depends on the features' units."""
    alpha: float = Field(0.5, ge=0, le=1)
    """Unsupervised: the weight of the standard deviation against that of being uncorrelated."""
    top: int | None = Field(None, ge=1)
    """How many features to keep. By default see `discovery_rate`; unsupervised, the root of
    their number."""
    discovery_rate: float = Field(0.1, gt=0, le=1)
    """Supervised: keep as many features as the F-test finds at this false discovery rate."""

    @model_validator(mode="after")
    def _weigh_something(self) -> Self:
        if self.fisher + self.information + self.spread == 0:
            raise ValueError("one of fisher, information and spread must be above 0")
        return self


class RobustSettings(IfsSettings, LassoSettings):
    """Keep the features that both LASSO and IFS pick in most leave-one-out rounds."""

    repeats: int = Field(1, ge=1, le=1000)
    """Repeats of LASSO's cross-validation in each round. The paper has 10."""
    rounds: int = Field(100, ge=2, le=100_000)
    """With more people than this, a round leaves out one of this many folds, not one person."""
    frequency: float = Field(0.5, ge=0, lt=1)
    """Each method must pick a feature in more than this share of the rounds."""


class PrevalenceSettings(SelectorSettings):
    """Keep the edges that most training rows have."""

    share: float = Field(0.5, gt=0, le=1)
    """Keep features that are not zero in at least this share of the training rows."""


class PointBiserialSettings(SelectorSettings):
    """Drop redundant features, and keep those that correlate with the outcome."""

    threshold: float = Field(0.25, ge=0, lt=1)
    """Keep features whose absolute correlation with the outcome is above this."""
    redundancy: float = Field(0.9, gt=0, le=1)
    """Of two features whose absolute correlation is above this, keep the better."""


class CustomSelectorSettings(SelectorSettings, OwnEstimator):
    """Your own scikit-learn selector."""


SELECTORS: dict[str, type[SelectorSettings]] = {
    "none": NoSelectionSettings,
    "correlation": CorrelationSettings,
    "cars": CarsSettings,
    "genetic": GeneticSettings,
    "lasso": LassoSettings,
    "ifs": IfsSettings,
    "robust": RobustSettings,
    "prevalence": PrevalenceSettings,
    "point_biserial": PointBiserialSettings,
    "custom": CustomSelectorSettings,
}
