"""Features that the user already has in a table."""

from fnmatch import fnmatchcase
from typing import Literal

import numpy as np
from pydantic import Field

from scan2marker.errors import StudyError, nearest, some
from scan2marker.io.names import fold
from scan2marker.io.table import Table, read_table
from scan2marker.study.conditions import Values
from scan2marker.study.files import stamp
from scan2marker.study.inputs.base import Context, Input, Located
from scan2marker.study.participants import PLACEHOLDER, id_pattern, loose_id, row_ids

# Row numbers are looked for in the first columns of a table too long to count up by chance.
FIRST_COLUMNS, FEWEST_ROWS = 3, 10


class TableInput(Input):
    """A table with a row for each scan and a column for each feature. It may be the participants
    table: the id, and columns that any analysis names in another role, are never features."""

    batch_size = 1_000_000

    kind: Literal["table"]
    path: str
    """A csv, tsv or xlsx file."""
    sheet: str | None = None
    """The sheet of a spreadsheet; by default the first with the id column."""
    id: str | None = None
    """Its id column, where that is not named as in the participants table."""
    columns: Values = Field(default_factory=lambda: ["*"])
    """The features, by name or by a pattern with `*`."""
    drop: Values = Field(default_factory=list)
    """Columns to leave out, by name or by a pattern with `*`."""

    def locate(self, context: Context) -> Located:
        path = context.paths.existing(self.path)
        pattern = id_pattern(self.id) if self.id else context.id_pattern
        keys = PLACEHOLDER.findall(pattern)
        table = read_table(path, keys, self.sheet)
        rows = _join(table, pattern, context.people.ids)
        ids, roles = set(map(table.find, keys)), set(map(table.find, context.roles))
        skipped = ids.union(_matching(table, self.drop))
        chosen = [name for name in _matching(table, self.columns) if name not in skipped]
        features, others = _sort_columns(table, rows, [n for n in chosen if n not in roles])
        others["columns with another role"] = [name for name in chosen if name in roles]
        if rows and not features:
            raise StudyError(f"{path}: no numeric column is left as a feature. Check `columns`.")
        warnings = [f"{k} are not features: {some(names)}" for k, names in others.items() if names]
        return Located(
            scans=dict(rows),
            missing={i: f"no row in {path}" for i in context.people.ids if i not in rows},
            settings={"file": stamp(path), "sheet": self.sheet, "keys": keys, "columns": features},
            tables={"": len(features)},
            warnings=warnings,
            seconds=1e-7 * len(features),
        )


def _sort_columns(
    whole: Table, rows: dict[str, int], names: list[str]
) -> tuple[list[str], dict[str, list[str]]]:
    """The features among these columns, and the others by their kind."""
    if not rows:
        return [], {}
    table = whole.take(rows.values())
    counters = [name for name in names[:FIRST_COLUMNS] if _counts_rows(whole.text(name))]
    # Text at the top spares reading a column as numbers; text further down shows in doing so.
    words = _text_columns(table, table.take([0]), names)
    numeric = _without(names, words + counters)
    try:
        table.matrix(numeric)
    except StudyError:
        words += _text_columns(table, table, numeric)
        table.matrix(numeric := _without(numeric, words))
    return numeric, {"text columns": words, "row numbers": counters}


def _counts_rows(cells: list[str]) -> bool:
    """Row numbers would give away the outcome of a table that is sorted by it."""
    counts = [str(number) for number in range(len(cells) + 1)]
    return len(cells) >= FEWEST_ROWS and cells in (counts[:-1], counts[1:])


def _text_columns(table: Table, sample: Table, names: list[str]) -> list[str]:
    _, faulty = sample.cells.numbers([table.columns[name] for name in names])
    return [names[i] for i in np.flatnonzero(faulty.any(axis=0)) if not table.is_numeric(names[i])]


def _without(names: list[str], unwanted: list[str]) -> list[str]:
    gone = set(unwanted)
    return [name for name in names if name not in gone]


def _matching(table: Table, patterns: list[str]) -> list[str]:
    """The columns that these names and patterns mean, in the table's order."""
    if "*" in patterns:
        return list(table.columns)
    matched = set()
    for pattern in patterns:
        wildcard = fold(pattern).replace("[", "[[]")
        found = table.find(pattern)
        names = [found] if found else [n for n in table.columns if fnmatchcase(fold(n), wildcard)]
        if not names:
            raise StudyError(
                f"{table.path}: has no column {pattern!r}.{nearest(pattern, table.columns)}"
            )
        matched.update(names)
    return [name for name in table.columns if name in matched]


def _join(table: Table, pattern: str, wanted: list[str]) -> dict[str, int]:
    """The row of each participant who has one."""
    _refuse_transposed(table, pattern, wanted[:3])
    ids = row_ids(table, pattern)
    row_of: dict[str, int] = {}
    for row, scan_id in enumerate(ids):
        if row_of.setdefault(fold(scan_id), row) != row:
            raise StudyError(
                f"{table.place(row)}: the id {scan_id!r} is repeated. Give each scan one row, and "
                'each feature a column; for several visits, use id: "{participant_id}_{session}".'
            )
    rows = {scan_id: row_of[fold(scan_id)] for scan_id in wanted if fold(scan_id) in row_of}
    spare = {loose_id(ids[row]): ids[row] for row in set(row_of.values()) - set(rows.values())}
    near = [f"{i} ({spare[loose_id(i)]})" for i in wanted if i not in rows and loose_id(i) in spare]
    if near:
        raise StudyError(
            f"{table.path}: has no row for these ids, but one for nearly the same: {some(near)}. "
            "Make the ids of the two tables agree."
        )
    return rows


def _refuse_transposed(table: Table, pattern: str, ids: list[str]) -> None:
    """The ids name columns and no rows; features that are numbered like people do both."""
    if len(ids) > 1 and all(map(table.find, ids)):
        has_id_column = all(map(table.find, PLACEHOLDER.findall(pattern)))
        if not (has_id_column and set(ids) & set(row_ids(table, pattern))):
            raise StudyError(
                f"{table.path}: has a column for each participant. Transpose it to a row for each."
            )


INPUT = TableInput
