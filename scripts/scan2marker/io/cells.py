"""A text file or a sheet as rows of cells, for the table and matrix readers.

A row stays one string until its cells are asked for: a wide table has millions of cells, and
nearly all of them go straight to numbers.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from scan2marker.errors import StudyError
from scan2marker.io.delimited import INNER, SAMPLE_LINES, join_cells, read_delimited
from scan2marker.io.numbers import as_number, decimal_mark
from scan2marker.io.plain_numbers import plain_numbers
from scan2marker.io.spreadsheet import SPREADSHEETS, read_sheets

# This much of each of the first lines shows the decimal mark.
SAMPLE_WIDTH = 1000
# A column this near to either side is cut from the rows without splitting them all the way.
NEAR_SIDE = 64
# Fewer numbers than this are read in one go, and more a row at a time.
AT_ONCE = 50_000


@dataclass(frozen=True)
class Cells:
    source: str
    """The file, and the sheet if it has several, for messages."""
    rows: list[str]
    """Each row's cells, joined by the separator and without quotes."""
    lines: list[int]
    """Where each row is in the file, from 1."""
    separator: str = "\t"
    decimal: str = "."
    """The decimal mark of most numbers."""

    def __len__(self) -> int:
        return len(self.rows)

    def place(self, row: int) -> str:
        return f"{self.source}, row {self.lines[row]}"

    def width(self, row: int) -> int:
        return self.rows[row].count(self.separator) + 1

    def is_empty(self, row: int) -> bool:
        return not self.rows[row].lstrip(f"{self.separator} \t")

    def row(self, index: int, most: int | None = None) -> list[str]:
        """Its trimmed cells, or the first few."""
        return self._trimmed(self.rows[index].split(self.separator, most or -1)[:most])

    def take(self, rows: Iterable[int]) -> "Cells":
        kept = list(rows)
        return replace(self, rows=[self.rows[r] for r in kept], lines=[self.lines[r] for r in kept])

    def without_empty_rows(self) -> "Cells":
        return self.take(row for row in range(len(self)) if not self.is_empty(row))

    def resized(self, width: int) -> "Cells":
        """With rows cut or filled to one width, which `column` and `numbers` need."""
        rows = []
        for index, text in enumerate(self.rows):
            extra = self.width(index) - width
            cut = text.rsplit(self.separator, extra)[0] if extra > 0 else text
            rows.append(cut + self.separator * -extra)
        return replace(self, rows=rows)

    def without_last_cells(self) -> "Cells":
        return replace(self, rows=[row.rpartition(self.separator)[0] for row in self.rows])

    def extended(self, column: list[str]) -> "Cells":
        pairs = zip(self.rows, column, strict=True)
        rows = [row + self.separator + join_cells([cell], self.separator) for row, cell in pairs]
        return replace(self, rows=rows)

    def column(self, place: int) -> list[str]:
        mark, from_end = self.separator, self._width - place
        if place < NEAR_SIDE:
            # Unlike split, a pattern does not copy the rest of the row.
            cell = re.compile(f"(?:[^{mark}]*[{mark}]){{{place}}}([^{mark}]*)")
            return self._trimmed(match[1] for match in map(cell.match, self.rows) if match)
        if from_end < NEAR_SIDE:
            return self._trimmed(row.rsplit(mark, from_end)[1] for row in self.rows)
        return self._trimmed(row[place] for row in self._split_rows)

    def numbers(self, places: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
        """These columns, and a mask of the cells that are not numbers."""
        if list(places) != (in_order := sorted(set(places))):
            values, faulty = self.numbers(in_order)
            order = np.searchsorted(in_order, places)
            return values[:, order], faulty[:, order]
        shape, mark = (len(self), len(places)), self.separator
        values, faulty = np.empty(shape), np.zeros(shape, dtype=bool)
        rows: Iterable[str] = self._picked(places) if places else ()
        if 0 < values.size < AT_ONCE:
            rows = list(rows)
            whole = plain_numbers(mark.join(rows), values.size, mark, self.decimal)
            if whole is not None:
                return whole.reshape(shape).copy(), faulty
        for index, text in enumerate(rows):
            plain = plain_numbers(text, len(places), mark, self.decimal)
            if plain is not None:
                values[index] = plain
                continue
            cells = self._trimmed(text.split(mark))
            values[index] = numbers = [as_number(cell, self.decimal) for cell in cells]
            faulty[index] = [number is None for number in numbers]
        return values, faulty

    @cached_property
    def _width(self) -> int:
        return self.width(0) if self.rows else 0

    @cached_property
    def _split_rows(self) -> list[list[str]]:
        return [row.split(self.separator) for row in self.rows]

    def _picked(self, places: Sequence[int]) -> Iterator[str]:
        """Each row with these cells alone. Their longest unbroken run is never split."""
        if len(places) == self._width:
            yield from self.rows
            return
        if len(places) == 1:
            yield from (join_cells([cell], self.separator) for cell in self.column(places[0]))
            return
        runs = np.split(places, np.flatnonzero(np.diff(places) != 1) + 1)
        first, last = max(runs, key=len)[[0, -1]].tolist()
        before, after = [p for p in places if p < first], [p - last for p in places if p > last]
        mark, beyond = self.separator, self._width - 1 - last
        for row in self.rows:
            head = row.split(mark, first)
            tail = head[-1].rsplit(mark, beyond)
            yield mark.join([*(head[p] for p in before), tail[0], *(tail[p] for p in after)])

    def _trimmed(self, cells: Iterable[str]) -> list[str]:
        return [cell.replace(INNER, self.separator).strip() for cell in cells]


def read_cells(path: Path, sheet: str | None = None, spaces: bool = False) -> list[Cells]:
    """Each sheet that is not empty; a text file has one. Rows of empty cells are kept."""
    if path.suffix.lower() in SPREADSHEETS:
        sheets = read_sheets(path, sheet)
        found = [
            from_rows(f"{path}, sheet {name!r}" if len(sheets) > 1 else str(path), rows)
            for name, rows in sheets.items()
        ]
    else:
        found = [_cells(str(path), *read_delimited(path, spaces))]
    found = [cells for cells in found if not all(map(cells.is_empty, range(len(cells))))]
    if not found:
        raise StudyError(f"{path}: the file is empty. Export or copy it again.")
    return found


def from_rows(source: str, rows: Iterable[Sequence[str]]) -> Cells:
    return _cells(source, list(enumerate((join_cells(row, "\t") for row in rows), start=1)), "\t")


def _cells(source: str, numbered: list[tuple[int, str]], separator: str) -> Cells:
    rows = [row for _, row in numbered]
    sample = separator.join(row[:SAMPLE_WIDTH] for row in rows[:SAMPLE_LINES])
    decimal = decimal_mark(sample.replace(separator, "\t").replace(INNER, separator), separator)
    return Cells(source, rows, [line for line, _ in numbered], separator, decimal)
