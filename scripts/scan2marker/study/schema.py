"""The study file. One definition gives its checks, defaults, JSON schema and reference page."""

from typing import TYPE_CHECKING, Annotated, Any, Literal, Union

from pydantic import BeforeValidator, Field

from scan2marker.study.analysis import Analysis
from scan2marker.study.conditions import Values, listed
from scan2marker.study.inputs.base import Input
from scan2marker.study.kinds import KINDS
from scan2marker.study.settings import Name, Settings

if TYPE_CHECKING:
    AnyInput = Input
else:
    AnyInput = Annotated[Union[*KINDS.values()], Field(discriminator="kind")]


class ParticipantsTable(Settings):
    """A table with a row for each scan. A plain path will do."""

    path: str
    """A tsv, csv or xlsx file, or a .mat file of vectors, whose column `row` counts from 001."""
    sheet: str | None = None
    """The sheet of a spreadsheet; by default the first with the id column."""
    set: dict[str, str] = Field(default_factory=dict)
    """Columns to add, with one value for all its rows."""
    rename: dict[str, str] = Field(default_factory=dict)
    """New names for its columns."""


def _path(value: Any) -> Any:
    return {"path": value} if isinstance(value, str) else value


class Figures(Settings):
    """How figures are saved. Changing this redraws them and refits nothing."""

    formats: Annotated[list[Literal["png", "pdf", "svg"]], BeforeValidator(listed)] = Field(
        default=["png", "pdf"]
    )
    """PNG is always written, for the report."""
    dpi: int = Field(default=200, ge=50, le=1200)
    """The resolution of PNG files."""
    font: str = "DejaVu Sans"
    """A font family that is installed."""
    font_size: float = Field(default=8, ge=4, le=24)
    """In points."""


class Shards(Settings):
    """How resampling is cut into jobs. It changes no result; by default a job takes minutes."""

    size: int | None = Field(default=None, ge=1)
    """Folds or permutations in a job."""
    runs: int | None = Field(default=None, ge=1)
    """Runs of the genetic selector in a job."""


class Study(Settings):
    """Relative paths start at the study file's folder."""

    name: Name
    """Results go to `results/NAME/` under the working directory."""
    description: str = ""
    """A few sentences for the top of the report."""
    output: str | None = None
    """A folder for the results, instead of that."""
    seed: int = Field(default=1, ge=0, lt=2**31)
    """Every random choice derives from it."""
    participants: Annotated[
        list[Annotated[ParticipantsTable, BeforeValidator(_path)]], BeforeValidator(listed)
    ] = Field(min_length=1)
    """One table, or several."""
    id: str = "participant_id"
    """The id column, read as text, or a pattern of columns such as `"{site}_{participant_id}"`."""
    exclude: Values = Field(default_factory=list)
    """Ids to leave out."""
    downloads: str | None = None
    """A table with `file`, `url` and `sha256`. Paths reach the files as `{downloads}/FILE`, and an
    archive's contents in the folder of its name without the suffix."""
    inputs: dict[Name, AnyInput] = Field(min_length=1)
    """The data, under names of your own."""
    features: Values = Field(default_factory=list)
    """Feature sets to write although no analysis uses them, such as `sc.strength`."""
    analyses: dict[Name, Analysis] = Field(default_factory=dict)
    """Without any, the study stops at feature tables."""
    expected: dict[str, Values] = Field(default_factory=dict)
    """For a feature set, features named in advance. The report says how often each was selected."""
    figures: Figures = Figures()
    """How figures are saved."""
    shards: Shards = Shards()
    """How resampling is cut into jobs."""
