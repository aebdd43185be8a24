"""The one reader of users' tables: csv, tsv and spreadsheets. Cells are text until asked for."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from scan2marker.errors import StudyError, nearest
from scan2marker.io.cells import Cells, read_cells
from scan2marker.io.margins import data_rows, holds_no_number
from scan2marker.io.names import fold
from scan2marker.io.numbers import is_missing, means_number, why_no_number

# A header is looked for among this many rows, and this many faulty columns are named.
TOP_ROWS, MOST_FAULTS = 50, 10
# What pandas and R call a column without a name.
_UNNAMED = re.compile(r"(unnamed: \d+(\.\d+)?|\.\.\.\d+)?", re.IGNORECASE)
_BOUND = re.compile(r"[<>≤≥]=? ?[-+]?[\d.,]+")


@dataclass(frozen=True)
class Table:
    path: Path
    columns: dict[str, int]
    """Each named column's place among the cells."""
    cells: Cells

    def __len__(self) -> int:
        return len(self.cells)

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return {_column_key(name): name for name in self.columns}

    def find(self, *names: str) -> str | None:
        """The file's own spelling of the first of these columns that it has."""
        for name in names:
            if found := name if name in self.columns else self._spellings.get(_column_key(name)):
                return found
        return None

    def text(self, name: str) -> list[str]:
        return self.cells.column(self._place_of(name))

    def is_numeric(self, name: str) -> bool:
        """Whether most of its values are meant as numbers. Text among them is then a fault."""
        cells = [cell for cell in self.text(name) if not is_missing(cell)]
        numbers = sum(map(means_number, cells))
        # Beside numbers, <5 is one below a limit; by itself it names a category.
        bounds = sum(bool(_BOUND.fullmatch(cell)) for cell in cells) if numbers else 0
        return 2 * (numbers + bounds) >= len(cells)

    def numbers(self, name: str) -> np.ndarray:
        """A column as floats, with NaN where a value is missing."""
        return self.matrix([name])[:, 0]

    def matrix(self, names: Sequence[str]) -> np.ndarray:
        """Likewise for several columns, and much faster than one at a time."""
        places = [self._place_of(name) for name in names]
        values, faulty = self.cells.numbers(places)
        faulty |= np.isinf(values)
        problems = []
        for column in np.flatnonzero(faulty.any(axis=0))[:MOST_FAULTS]:
            row = int(faulty[:, column].argmax())
            cause = why_no_number(self.cells.row(row)[places[column]])
            problems.append(f"{self.place(row)}, column {names[column]!r}: {cause}")
        if problems:
            raise StudyError(*problems)
        return values

    def place(self, row: int) -> str:
        return self.cells.place(row)

    def take(self, rows: Iterable[int]) -> "Table":
        return replace(self, cells=self.cells.take(rows))

    def with_columns(self, added: dict[str, list[str]]) -> "Table":
        """They replace any of the same name."""
        replaced = set(map(self.find, added))
        columns = {name: place for name, place in self.columns.items() if name not in replaced}
        cells = self.cells
        for name, column in added.items():
            columns[name], cells = cells.width(0), cells.extended(column)
        return Table(self.path, columns, cells)

    def _place_of(self, name: str) -> int:
        if found := self.find(name):
            return self.columns[found]
        remedy = nearest(name, self.columns)
        if len(self.columns) == 1 and fold(name) in fold(*self.columns).split():
            remedy = " Separate its columns with commas or tabs, not spaces."
        elif 0 not in self.columns.values():
            remedy += " Its first column has no name; if that is meant, name it in the file."
        raise StudyError(f"{self.cells.source}: has no column {name!r}.{remedy}")


def read_table(path: Path, keys: Iterable[str] = (), sheet: str | None = None) -> Table:
    """The header is the first row that names one of `keys`, else the first that is nearly full."""
    cells, key = _from_header(read_cells(path, sheet), {_column_key(key) for key in keys})
    header, body = cells.row(0), cells.take(range(1, len(cells)))
    # Files that were joined end to end repeat their header.
    body = body.take(row for row, text in enumerate(body.rows) if text != cells.rows[0])
    if _has_row_names(body, len(header)):
        header, key = ["", *header], key + 1
    columns = {name: i for i, name in enumerate(header) if not _UNNAMED.fullmatch(name)}
    sized = body.resized(len(header))
    _refuse_second_header(sized, header, key)
    kept = data_rows(sized, key)
    if not kept or not columns:
        raise StudyError(f"{cells.source}: has no rows below a header. Export or copy it again.")
    for row in kept:
        if sized.rows[row] != body.rows[row]:
            _refuse_uneven(body, row, len(header), max(columns.values()) + 1)
    for name, count in Counter(header).items():
        if count > 1 and name in columns:
            raise StudyError(f"{cells.source}: has more than one column {name!r}. Rename one.")
    return Table(path, columns, sized.take(kept))


@cache
def _column_key(name: str) -> str:
    return fold(name).replace(" ", "_")


def _from_header(sheets: list[Cells], keys: set[str]) -> tuple[Cells, int]:
    """The first sheet with a key, from its header on without empty rows; and the key's place."""
    sheets = [sheet.without_empty_rows() for sheet in sheets]
    found = [(sheet, *_find_header(sheet, keys)) for sheet in sheets]
    cells, start, key = next((each for each in found if each[2] is not None), found[0])
    for other, other_start, _ in found:
        if other is not cells and _same_header(other.row(other_start), cells.row(start)):
            raise StudyError(
                f"{cells.source}: has the same columns as {other.source}. Choose one with `sheet`, "
                "or join them in one sheet."
            )
    if key is None:
        key = next((i for i, name in enumerate(cells.row(start)) if name), 0)
    return cells.take(range(start, len(cells))), key


def _same_header(one: list[str], other: list[str]) -> bool:
    return {*map(_column_key, one), ""} == {*map(_column_key, other), ""}


def _find_header(cells: Cells, keys: set[str]) -> tuple[int, int | None]:
    top = range(min(len(cells), TOP_ROWS))
    for row in top if keys else ():
        for place, name in enumerate(cells.row(row)):
            if _column_key(name) in keys:
                return row, place
    filled = [sum(map(bool, cells.row(row))) for row in top]
    return next((row for row in top if 2 * filled[row] > max(filled)), 0), None


def _has_row_names(body: Cells, names: int) -> bool:
    """R writes no header cell above them. Between commas, the extra cell may be a decimal."""
    rows = range(len(body))
    return (
        body.separator != ","
        and all(body.width(r) == names + 1 and body.rows[r][-1] != body.separator for r in rows)
        and 0 < len(set(body.column(0))) == len(body)
    )


def _refuse_second_header(body: Cells, header: list[str], key: int) -> None:
    if len(body) and (second := body.row(0))[key] in ("", header[key]):
        under_gap = [b for a, b in zip(header[1:], second[1:], strict=True) if b and not a]
        if (second[key] or under_gap) and holds_no_number(second):
            raise StudyError(
                f"{body.place(0)}: the header goes on in this row. Give each column its whole "
                "name in one row."
            )


def _refuse_uneven(body: Cells, row: int, width: int, named: int) -> None:
    """A cell too many or too few would shift the others into the wrong columns."""
    cells = body.row(row)
    if any(cells[width:]):
        remedy = "Put quotes round any cell that holds the separator"
    elif 1 < len(cells) < named:
        remedy = "Write n/a where a value is missing, or copy the file again if it was cut short"
    else:
        return
    raise StudyError(
        f"{body.place(row)}: has {len(cells)} cells, but the header has {width}. {remedy}."
    )
