"""A file that lists the regions: a table, an atlas's lookup table, or bare names."""

from pathlib import Path

import numpy as np

from scan2marker.errors import StudyError
from scan2marker.features.regions import Regions
from scan2marker.io.cells import read_cells
from scan2marker.io.names import fold
from scan2marker.io.numbers import as_number
from scan2marker.io.table import read_table

NAME_COLUMNS = ("name", "region_name", "region", "roi_name", "label_name", "roi", "label", "node")
ID_COLUMNS = ("id", "region_id", "label_id", "roi_id", "index", "label", "value")
BACKGROUND = ("background", "unknown")


def read_regions(path: Path) -> Regions:
    """Each region's name, and its id and x, y, z where the file has them."""
    cells = read_cells(path)[0]
    rows = [row for row in map(cells.row, range(len(cells))) if any(row)]
    has_header = any(fold(cell) in NAME_COLUMNS for row in rows for cell in row)
    names, ids, coordinates = _from_table(path) if has_header else _from_list(path, rows)
    # The background may come first, and is no region.
    kept = [
        row
        for row, name in enumerate(names)
        if not (fold(name) in BACKGROUND and (ids[row] == "0" if ids else row == 0))
    ]
    names, ids = [names[row] for row in kept], ids and [ids[row] for row in kept]
    _refuse_unclear(path, names, ids or [])
    try:
        return Regions(names, ids, None if coordinates is None else coordinates[kept].tolist())
    except StudyError as error:
        raise StudyError(f"{path}: {error}") from None


def _from_table(path: Path) -> tuple[list[str], list[str] | None, np.ndarray | None]:
    table = read_table(path, NAME_COLUMNS)
    label = next((c for c in ID_COLUMNS if table.find(c) and table.is_numeric(c)), None)
    ids = [f"{number:.0f}" for number in table.numbers(label)] if label else None
    coordinates = table.matrix("xyz") if all(map(table.find, "xyz")) else None
    return table.text(table.find(*NAME_COLUMNS) or "name"), ids, coordinates


def _from_list(path: Path, rows: list[list[str]]) -> tuple[list[str], list[str] | None, None]:
    """A name on each line, perhaps after its label number as in FreeSurfer's and AAL's tables."""
    rows = [row for row in rows if not row[0].startswith("#")]
    is_one_column = all(len(row) == 1 for row in rows)
    pairs = [row[0].split(maxsplit=1) + row[1:] for row in rows]
    numbered = [pair for pair in pairs if len(pair) > 1 and pair[0].isdecimal()]
    # Between spaces, a header is not recognised by its cells.
    if numbered and numbered in (pairs, pairs[is_one_column:]):
        ids, names = [str(int(pair[0])) for pair in numbered], [pair[1] for pair in numbered]
        if all(as_number(name) is None for name in names):
            return _without_last_numbers(names), ids, None
    if not is_one_column:
        raise StudyError(f"{path}: has no column of region names. Call that column 'name'.")
    return [row[0] for row in rows], None, None


def _without_last_numbers(names: list[str]) -> list[str]:
    """Colours and codes follow every name, and are not needed to tell the names apart."""
    while True:
        split = [name.rsplit(maxsplit=1) for name in names]
        shorter = [words[0] for words in split if len(words) == 2 and words[1].isdecimal()]
        if len(set(shorter)) < len(names):
            return names
        names = shorter


def _refuse_unclear(path: Path, names: list[str], ids: list[str]) -> None:
    if not names:
        raise StudyError(f"{path}: lists no region. Give each a row.")
    seen = {""}
    for name in names:
        if fold(name) in seen:
            raise StudyError(f"{path}: the region name {name!r} is empty or repeated. Rename it.")
        seen.add(fold(name))
    if len(set(ids)) < len(ids) or "nan" in ids:
        raise StudyError(f"{path}: an id is empty or repeated. Give each region its label.")
