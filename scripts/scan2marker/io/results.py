"""The result tables: tab-separated UTF-8, with n/a for what is missing."""

import csv
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from scan2marker.io.atomic import atomic

Row = dict[str, Any]
# A spreadsheet would run such text as a formula. An apostrophe in front keeps it text.
_FORMULA = re.compile(r"'*(?![-+]?\d+(\.\d+)?$)[=+\-@\t\r]")
# Some spreadsheets also split at commas and semicolons, which could bare a formula.
_NEEDS_QUOTES = re.compile(r'[\t\n\r"]|[,;] *[=+\-@]')


def write_rows(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> None:
    with atomic(path) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        file.write("\t".join(map(_cell, columns)) + "\n")
        file.writelines("\t".join([_cell(row.get(c)) for c in columns]) + "\n" for row in rows)


def write_matrix(
    path: Path,
    values: np.ndarray,
    columns: Sequence[str],
    names: Mapping[str, Sequence[str]] | None = None,
) -> None:
    """Numbers in full precision under a header, after any columns of `names`."""
    names = names or {}
    with atomic(path) as partial, partial.open("wb") as file:
        file.write("\t".join(map(_cell, [*names, *columns])).encode() + b"\n")
        for index, row in enumerate(values):
            # Ten times as fast as Python's own formatting.
            text = orjson.dumps(np.ascontiguousarray(row), option=orjson.OPT_SERIALIZE_NUMPY)
            name = "".join(f"{_cell(cells[index])}\t" for cells in names.values()).encode()
            file.write(name + text[1:-1].replace(b",", b"\t").replace(b"null", b"n/a") + b"\n")


def read_rows(path: Path, numeric: Iterable[str] = (), starting: Sequence[str] = ()) -> list[Row]:
    """A table that `write_rows` wrote, or its rows `starting` with those cells. The `numeric`
    columns become floats; the rest stay text."""
    start, width = list(starting), len(starting)
    with path.open(encoding="utf-8", newline="") as file:
        header, *lines = (
            [cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell for cell in line]
            for number, line in enumerate(csv.reader(file, delimiter="\t"))
            if line[:width] == start or number == 0
        )
    rows: list[Row] = [dict(zip(header, line, strict=True)) for line in lines]
    for column in set(numeric).intersection(header):
        for row in rows:
            row[column] = np.nan if row[column] == "n/a" else float(row[column])
    return rows


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value + 0.0:.15g}" if np.isfinite(value) else "n/a"
    if isinstance(value, bool | np.bool_):
        return str(bool(value)).lower()
    if not isinstance(value, str):
        return "n/a" if value is None else str(value)
    return _text_cell(value)


@lru_cache(maxsize=2**14)
def _text_cell(value: str) -> str:
    text = f"'{value}" if _FORMULA.match(value) else value
    if _NEEDS_QUOTES.search(text):
        return '"' + text.replace('"', '""') + '"'
    return text
