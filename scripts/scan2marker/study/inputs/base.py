"""What every kind of input says about itself, before any job starts."""

from abc import abstractmethod
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

from pydantic import Field

from scan2marker.io.table import Table
from scan2marker.study.conditions import Where
from scan2marker.study.files import Paths
from scan2marker.study.participants import Participants
from scan2marker.study.settings import Settings


@dataclass(frozen=True)
class Context:
    paths: Paths
    people: Participants
    """Those who should have this input."""
    id_pattern: str
    roles: frozenset[str]
    """The columns that the id or any analysis uses, which must not become features."""


@dataclass
class Located:
    """An input's scans and what they will yield. All but `lesions` must be fit for JSON."""

    scans: dict[str, Any]
    """What the job needs of each participant. Every file of the user's is a `files.stamp`."""
    missing: dict[str, str] = field(default_factory=dict)
    """Why other participants have no scan."""
    settings: dict[str, Any] = field(default_factory=dict)
    """What the jobs of all scans need, and no more: a change here reruns them."""
    timeseries: bool = False
    """Whether scans have time series."""
    connectomes: list[str] = field(default_factory=list)
    """Their weights: "" for INPUT.edges, and for instance "count" for INPUT.count.edges."""
    regions: int = 0
    """How many there are, for sizing jobs. An estimate will do."""
    tables: dict[str, int] = field(default_factory=dict)
    """The keys of Scan.tables, each with about its number of columns."""
    own_tables: dict[str, int] = field(default_factory=dict)
    """Likewise for feature sets whose FeatureSet a rule of the kind's own writes."""
    left_out: dict[str, list[str]] = field(default_factory=dict)
    """For any of those, who is known to get no row, such as a template's reference group."""
    folders: list[str] = field(default_factory=list)
    """The folders of Scan.files, such as "lesions" and "qc/pictures"."""
    outputs: list[str] = field(default_factory=list)
    """Further results that the kind's own rules make. `{input}` is the input's name.
    PNG files go into the report."""
    measures: list[str] = field(default_factory=list)
    """The numeric Scan.measures, which analyses may name as covariates or confounds."""
    lesions: Table | None = None
    """Where rows are lesions: their outcomes, with the columns `participant` and `label`."""
    setup: list[str] = field(default_factory=list)
    """Outputs of rules that need the network, which `setup` makes. They must be local rules."""
    warnings: list[str] = field(default_factory=list)
    seconds: float = 0.02
    """About the CPU time of one scan."""


class Input(Settings):
    batch_size: ClassVar[int] = 100
    """Scans in a job. With 1, adding participants runs jobs for them alone."""
    recipe: ClassVar[tuple[str, ...]] = ()
    """The settings that shape feature values. New people for a saved model must get the same."""
    motion: ClassVar[str | None] = None
    """The measure of head motion, which analyses test against their outcome."""
    alike: ClassVar[tuple[str, ...]] = ()
    """Measures that should not differ within a cohort, such as the voxel size."""
    worst_first: ClassVar[str | None] = None
    """The measure that is largest in the worst scans; with a minus in front, smallest."""

    kind: str
    where: Where = Field(default_factory=dict)
    """Who has this input, if not everybody."""
    max_missing: float = Field(0.25, ge=0, lt=1)
    """The study stops when a larger share of the scans is missing, as that means a wrong path."""

    @abstractmethod
    def locate(self, context: Context) -> Located:
        """Find every scan and check what is cheap to check. Faults raise StudyError."""

    def refuse_own_reference(self) -> None:
        """For `predict`: raise StudyError if features would be measured against this cohort."""

    def methods(self) -> str:
        """Sentences for the report's methods text, with their citations."""
        return ""


class GraphInput(Input):
    """An input that yields connectomes."""

    recipe: ClassVar[tuple[str, ...]] = ("negative", "local_efficiency")

    negative: Literal["zero", "absolute"] = "zero"
    """What graph metrics do with negative weights."""
    local_efficiency: Literal["wang", "rubinov"] = "wang"
    """The definition of weighted local efficiency: Wang 2016 or Rubinov 2010."""


class FunctionalInput(GraphInput):
    """An input that yields time series."""

    recipe: ClassVar[tuple[str, ...]] = (*GraphInput.recipe, "measure", "fisher_z")

    measure: Literal["pearson", "partial"] = "pearson"
    """The correlation between two regions' time series."""
    fisher_z: bool = False
    """Apply Fisher's z transform to the edges."""

    def methods(self) -> str:
        measure = {"pearson": "Pearson", "partial": "partial"}[self.measure]
        transform = ", transformed to Fisher's z" if self.fisher_z else ""
        return f"Edges were {measure} correlations between regional time series{transform}."
