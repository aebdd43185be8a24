"""An analysis in the study file: an outcome, and the pipelines that try to predict it."""

from typing import Annotated, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    model_validator,
)

from scan2marker.study.conditions import Values, Where, listed
from scan2marker.study.method import Model, Published, Selector, parse_method
from scan2marker.study.models import MODELS
from scan2marker.study.outcomes import Outcome
from scan2marker.study.published import as_column
from scan2marker.study.selectors import SELECTORS
from scan2marker.study.settings import Name, Settings
from scan2marker.study.terms import Term


def _joined(names: list[str]) -> list[str]:
    return list(dict.fromkeys("+".join(map(str.strip, name.split("+"))) for name in names))


Terms = Annotated[list[Annotated[Term, BeforeValidator(as_column)]], BeforeValidator(listed)]


class Validation(Settings):
    """How performance is estimated. Selection and tuning are repeated inside every fold."""

    folds: int = Field(default=5, ge=2, le=50)
    """Outer folds, stratified."""
    repeats: int = Field(default=5, ge=1, le=1000)
    """Repeats with new folds."""
    permutations: int = Field(default=0, ge=0, le=100_000)
    """Repeats of the whole validation with the scans shuffled among people, for a p-value."""
    leave_out: str | None = None
    """A column such as the scanner. Each value is a fold, in place of `folds` and `repeats`."""
    calibration_folds: int = Field(default=3, ge=2, le=20)
    """Inner folds, each with its own selection, that give probabilities and the cut-off."""


class Analysis(Settings):
    """Every feature set is tried with every selector and every model, on the same folds."""

    outcome: Annotated[Outcome, BeforeValidator(as_column)]
    """What to predict."""
    where: Where = Field(default_factory=dict)
    """Who takes part: for each column a value, a list of values, or bounds."""
    features: Annotated[Values, AfterValidator(_joined)] = Field(min_length=1)
    """Feature sets, each analysed alone; `+` joins them."""
    selectors: Annotated[list[Selector], BeforeValidator(listed)] = Field(
        default=["none"],
        min_length=1,
        validate_default=True,
    )
    """Each a name, or `{name: {setting: value}}`."""
    models: Annotated[list[Model], BeforeValidator(listed)] = Field(
        default=["ridge"],
        min_length=1,
        validate_default=True,
    )
    """Each a name, or `{name: {setting: value}}`."""
    covariates: Terms = Field(default_factory=list)
    """Join the model after selection."""
    confounds: Terms = Field(default_factory=list)
    """Regressed out of the features inside folds."""
    site: str | None = None
    """A column whose sites are harmonised by ComBat inside folds. Results are then within sites."""
    group: str | None = None
    """A column whose rows stay together in every split, such as the subject of repeated scans."""
    external: dict[Name, Where] = Field(default_factory=dict)
    """Cohorts that are scored by the final model and never used for fitting."""
    subgroups: dict[Name, Where] = Field(default_factory=dict)
    """Results are also given for these."""
    validation: Validation = Validation()
    """How performance is estimated."""
    published: Published | None = None
    """A paper whose own protocol is run too, on the real and on shuffled outcomes: a name, or
    `{name: {setting: value}}`. Its selectors and models join those above."""
    describe: Values = Field(default_factory=list)
    """Columns for the cohort table, beside the covariates and the usual ones such as age."""

    @model_validator(mode="after")
    def _add_published_methods(self) -> Self:
        """So that each published figure has a nested one beside it."""
        if self.published:
            for role, known in (("selectors", SELECTORS), ("models", MODELS)):
                methods, wanted = getattr(self, role), getattr(self.published.settings, role)
                present = {method.name for method in methods}
                methods += [parse_method(known, {n: wanted[n]}) for n in wanted if n not in present]
        return self

    @property
    def feature_sets(self) -> list[str]:
        return list(dict.fromkeys(part for joined in self.features for part in joined.split("+")))

    def role_columns(self) -> set[str]:
        """Every column that has a role here, and so must not be a feature."""
        named = {self.outcome.column, self.site, self.group, self.validation.leave_out}
        named |= {term.column for term in self.covariates + self.confounds}
        named |= {self.outcome.event.column} if self.outcome.event else set()
        named.update(self.published.settings.columns() if self.published else ())
        for conditions in (self.where, *self.external.values(), *self.subgroups.values()):
            named.update(conditions)
        return {name for name in named if name}
