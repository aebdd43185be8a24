"""Which table lists the people, and in which column."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from scan2marker.errors import StudyError
from scan2marker.io.spreadsheet import SPREADSHEETS
from scan2marker.io.table import Table, read_table

MOST_TABLES, FIRST_COLUMNS = 30, 20
_TABLE = re.compile(rf"(?i).*({'|'.join(SPREADSHEETS)}|\.[ct]sv|(?<!\.nii)(?<!\.tar)\.gz)")
_ID_NAME = re.compile(r"(?i:participant|subject|patient|(^|[\W_])id$)|[a-z]I[Dd]$")
_FRACTION = re.compile(r"-?\d*[.,]\d*[1-9]\d*([eE][-+]?\d+)?")


@dataclass(frozen=True)
class Roll:
    """A table, its column of ids, and any column that names each person's folder."""

    table: Table
    column: str
    folder: str | None = None

    @property
    def ids(self) -> list[str]:
        return self.table.text(self.column)

    @property
    def keys(self) -> list[str]:
        """As `layout.Patterns` has them."""
        if self.folder is None:
            return self.ids
        return list(map("/".join, zip(self.table.text(self.folder), self.ids, strict=True)))

    @property
    def id_setting(self) -> str:
        return self.column if _is_unique(self.ids) else f"{{{self.folder}}}_{{{self.column}}}"


def read_tables(root: Path) -> list[Table]:
    """Those at the top of the folder. What cannot be read as a table is something else."""
    paths = sorted(p for p in root.glob("[!.~]*") if _TABLE.fullmatch(p.name) and p.is_file())
    paths.sort(
        key=lambda path: not re.search("(?i)particip|subjects|demogr|clinic|label", path.name)
    )
    tables = []
    for path in paths[:MOST_TABLES]:
        with suppress(StudyError):
            tables.append(read_table(path))
    return tables


def categories(table: Table) -> dict[str, set[str]]:
    """The values of each early column in which some repeat."""
    early = [(name, table.text(name)) for name in list(table.columns)[: 3 * FIRST_COLUMNS]]
    return {name: set(cells) for name, cells in early if not _is_unique(cells)}


def find_roll(
    tables: list[Table], key_lists: list[set[str]], folders: set[str] | None = None
) -> Roll | None:
    """The column that names most of one of these lists. A feature table names them too, so of
    two that are as good the narrower table wins."""

    def named(roll: Roll) -> int:
        keys = {spelling for key in roll.keys for spelling in (key, f"sub-{key}")}
        counts = ((len(keys & listed), len(listed)) for listed in key_lists)
        return max((count for count, size in counts if 2 * count >= size), default=0)

    rolls = [
        Roll(table, column, folder)
        for table in tables
        for folder in (
            [n for n, v in categories(table).items() if v & folders] if folders else [None]
        )
        for column in _id_columns(table)
    ]
    rolls = [roll for roll in rolls if _is_unique(roll.keys)]
    merits = [
        (named(roll), len(roll.table.columns) < 50, bool(_ID_NAME.search(roll.column)))
        for roll in rolls
    ]
    return rolls[merits.index(max(merits))] if rolls and max(merits)[0] else None


def roll_by_name(table: Table) -> Roll:
    """For a table that no file's name points to."""
    for column in _id_columns(table):
        if _is_unique(table.text(column)):
            return Roll(table, column)
    raise StudyError(
        f"{table.path}: no column has a different id in each row. Add one; where a person has "
        "several rows, keep their own column too, as the analysis's `group`."
    )


def lists_people(table: Table) -> bool:
    """Unlike one person's matrix, which may have a header too."""
    return any(map(_ID_NAME.search, _id_columns(table)[:1]))


def _id_columns(table: Table) -> list[str]:
    """The likeliest first: by name, then text before numbers, at either end of a wide table."""
    names = list(table.columns)
    ends = sorted(names[:FIRST_COLUMNS] + names[-FIRST_COLUMNS:], key=table.is_numeric)
    likely = dict.fromkeys([*filter(_ID_NAME.search, names), *ends])
    # A measure is no id, even radiomics' inverse difference, glcm_Id.
    return [name for name in likely if not any(map(_FRACTION.fullmatch, table.text(name)))]


def _is_unique(cells: list[str]) -> bool:
    return len(set(cells)) == len(cells)
