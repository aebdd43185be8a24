"""The participants: one or several tables as rows by id, whose cells remember their file."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from math import isnan

from scan2marker.errors import Problems, StudyError, nearest
from scan2marker.io.names import fold
from scan2marker.io.numbers import as_number, is_missing
from scan2marker.io.table import Table
from scan2marker.study.conditions import Range, Where

PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
MAX_PARTICIPANTS = 20_000
_ROUNDED_ID = re.compile(r"\d[.,]\d+[eE]\+\d\d")
_SHORT_FOR = {"y": "yes", "n": "no", "f": "female", "m": "male"}


def id_pattern(setting: str) -> str:
    """`id` is a column's name, or a pattern of several."""
    return setting if PLACEHOLDER.search(setting) else f"{{{setting}}}"


def row_ids(table: Table, pattern: str) -> list[str]:
    columns = {name: table.text(name) for name in PLACEHOLDER.findall(pattern)}
    for name, cells in columns.items():
        if "" in cells:
            raise StudyError(
                f"{table.place(cells.index(''))}: has no {name}. Fill it in, or delete the row."
            )
        if rounded := next(filter(_ROUNDED_ID.fullmatch, cells), None):
            raise StudyError(
                f"{table.place(cells.index(rounded))}: a spreadsheet has rounded the id to "
                f"{rounded}. Format the column as text in the original, and save it again."
            )
    parts = PLACEHOLDER.split(pattern)
    return [
        "".join(columns[part][row] if index % 2 else part for index, part in enumerate(parts))
        for row in range(len(table))
    ]


def loose_id(text: str) -> str:
    """An id without the prefix, case and zeros that often differ between two lists of people."""
    bare = re.sub(r"^sub|\.0(?!\d)", "", fold(text))
    return re.sub(r"(?<!\d)0+(?=\d)|[\W_]", "", bare)


def value_key(cell: str) -> str:
    """Equal for cells that mean the same: `MS` and `ms`, `1` and `1.0`, `Y` and `yes`."""
    number = as_number(cell) if "." in cell or "," in cell else None
    if number is not None and not isnan(number):
        return f"{number:.15g}"
    return _SHORT_FOR.get(key := fold(cell), key)


@dataclass(frozen=True)
class Participants:
    tables: list[Table]
    table_ids: list[list[str]]
    """The ids of each table's rows."""

    @staticmethod
    def of(tables: list[Table], pattern: str) -> "Participants":
        if sum(map(len, tables)) > MAX_PARTICIPANTS:
            raise StudyError(
                f"{tables[0].path}: over the limit of {MAX_PARTICIPANTS:,} rows. Split the study."
            )
        problems, table_ids = Problems(), []
        seen: dict[str, str] = {}
        for table in tables:
            with problems.gather():
                table_ids.append(row_ids(table, pattern))
                for row, scan_id in enumerate(table_ids[-1]):
                    if first := seen.get(fold(scan_id)):
                        raise StudyError(
                            f"{table.place(row)}: the id {scan_id!r} is also in {first}. Give each "
                            'scan its own id, such as id: "{participant_id}_{session}".'
                        )
                    seen[fold(scan_id)] = table.place(row)
        problems.raise_any()
        return Participants(tables, table_ids)

    @cached_property
    def ids(self) -> list[str]:
        """Sorted, so that the order of a table's rows changes no result."""
        return sorted({scan_id for ids in self.table_ids for scan_id in ids})

    def only(self, wanted: set[str]) -> "Participants":
        rows = [[r for r, name in enumerate(ids) if name in wanted] for ids in self.table_ids]
        return Participants(
            [table.take(kept) for table, kept in zip(self.tables, rows, strict=True)],
            [[ids[row] for row in kept] for ids, kept in zip(self.table_ids, rows, strict=True)],
        )

    def has(self, column: str) -> bool:
        return any(table.find(column) for table in self.tables)

    def text(self, column: str) -> dict[str, str]:
        """Cells as they are written; empty where a table lacks the column."""
        cells = dict.fromkeys(self.ids, "")
        for table, ids in self._with(column):
            cells.update(zip(ids, table.text(column), strict=True))
        return cells

    def numbers(self, column: str) -> dict[str, float]:
        numbers = dict.fromkeys(self.ids, float("nan"))
        for table, ids in self._with(column):
            numbers.update(zip(ids, table.numbers(column).tolist(), strict=True))
        return numbers

    def known_numbers(self, column: str) -> dict[str, float | None]:
        return {i: None if isnan(number) else number for i, number in self.numbers(column).items()}

    def is_numeric(self, column: str) -> bool:
        return all(table.is_numeric(column) for table, _ in self._with(column))

    def levels(self, column: str) -> dict[str, str | None]:
        """Each cell in the commonest spelling of its value; None where it is missing."""
        cells = self.text(column)
        counts = Counter(cell for cell in cells.values() if not is_missing(cell))
        if "+" in counts:
            # Beside +, a dash means negative.
            counts.update(cell for cell in cells.values() if cell in ("-", "–"))
        spelling: dict[str, str] = {}
        for cell in sorted(counts, key=lambda cell: (-counts[cell], cell)):
            spelling.setdefault(value_key(cell), cell)
        level = {cell: spelling[value_key(cell)] for cell in counts}
        return {scan_id: level.get(cell) for scan_id, cell in cells.items()}

    def having(self, column: str, values: list[str]) -> set[str]:
        """Who has one of these values. A value that nobody has is taken for a typing mistake."""
        cells = self.text(column)
        keys = {scan_id: value_key(cell) for scan_id, cell in cells.items()}
        for value in values:
            if value_key(value) not in keys.values():
                remedy = nearest(value, sorted(set(cells.values()) - {""}))
                if value.startswith(("<", ">", "≤", "≥")):
                    remedy = " Write a bound as {above: 45}, or with at_least, below or at_most."
                raise StudyError(
                    f"nobody has {value!r} in column {column!r} of {self._files}.{remedy}"
                )
        wanted = set(map(value_key, values))
        return {scan_id for scan_id, key in keys.items() if key in wanted}

    def where(self, conditions: Where) -> set[str]:
        chosen, problems = set(self.ids), Problems()
        for column, condition in conditions.items():
            with problems.gather():
                if isinstance(condition, Range):
                    chosen &= {i for i, x in self.numbers(column).items() if condition.holds(x)}
                else:
                    chosen &= self.having(column, condition)
        problems.raise_any()
        return chosen

    @property
    def _files(self) -> str:
        return ", ".join(table.cells.source for table in self.tables)

    def _with(self, column: str) -> list[tuple[Table, list[str]]]:
        if not self.has(column):
            known = [name for table in self.tables for name in table.columns]
            raise StudyError(f"{self._files}: has no column {column!r}.{nearest(column, known)}")
        pairs = zip(self.tables, self.table_ids, strict=True)
        return [(table, ids) for table, ids in pairs if table.find(column)]
