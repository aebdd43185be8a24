"""Naming and ordering a matrix's regions by the study's region table."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from scan2marker.errors import StudyError, some
from scan2marker.io.cells import read_cells
from scan2marker.io.names import fold
from scan2marker.io.table import read_table

MAX_REGIONS = 1200
NAME_COLUMNS = ("name", "region_name", "region", "roi_name", "label_name", "roi", "label", "node")
ID_COLUMNS = ("id", "region_id", "label_id", "roi_id", "index", "label", "value")


@dataclass(frozen=True)
class Regions:
    names: list[str]
    ids: list[str] | None = None
    """Label numbers, by which a file's header may name the regions."""
    coordinates: list[list[float]] | None = None

    def __post_init__(self) -> None:
        if len(self.names) > MAX_REGIONS:
            raise StudyError(
                f"{len(self.names):,} regions are over the limit of {MAX_REGIONS:,}. "
                "Use a coarser atlas."
            )

    @property
    def _places(self) -> list[dict[str, int]]:
        """By name, and by label number."""
        return [{fold(n): i for i, n in enumerate(known)} for known in (self.names, self.ids or [])]

    def places(self, path: Path, names: list[str] | None, count: int) -> np.ndarray:
        """For each of a file's regions, its place among these. Files may lack some."""
        if names is not None and not _are_row_numbers(names):
            keys = list(map(fold, names))
            if len(set(keys)) < count:
                raise StudyError(f"{path}: names a region twice. Give each its own name.")
            for place in self._places:
                if all(key in place for key in keys):
                    return np.array([place[key] for key in keys])
            # Names of which none is known, and 1, 2, 3…, leave the order to go by.
            for place in self._places if not _are_row_numbers(names, first=1) else ():
                if any(key in place for key in keys):
                    strangers = [name for name in names if fold(name) not in place]
                    raise StudyError(
                        f"{path}: names regions that the study does not have: {some(strangers)}. "
                        "Give a `regions` table that lists every region as the files name it."
                    )
        if count != len(self.names):
            gap = " A last region without values needs n/a in its cells."
            raise StudyError(
                f"{path}: has {count} regions, but the study has {len(self.names)}. Correct the "
                "file or the `regions` table, or put this participant under `exclude`."
                + (gap if count == len(self.names) - 1 else "")
            )
        return np.arange(count)


def _are_row_numbers(names: list[str], first: int = 0) -> bool:
    """pandas numbers rows and columns from 0, which says nothing of label numbers."""
    return names == [str(first + number) for number in range(len(names))]


def regions_of_file(names: list[str] | None, count: int) -> Regions:
    """Without a region table, the first file names the regions, or they are numbered."""
    if names is None or _are_row_numbers(names):
        return Regions([str(number + 1) for number in range(count)])
    return Regions(names)


def read_regions(path: Path) -> Regions:
    """A table with a name, and perhaps an id and x, y, z, for each region; or a list of names."""
    cells = read_cells(path)[0]
    if all(cells.width(row) == 1 for row in range(len(cells))):
        names = list(filter(None, cells.column(0)))
        if not any(fold(name) in NAME_COLUMNS for name in names):
            return _checked(path, Regions(names))
    table = read_table(path, NAME_COLUMNS)
    if (name := table.find(*NAME_COLUMNS)) is None:
        raise StudyError(f"{path}: has no column of region names. Call that column 'name'.")
    label = next((c for c in ID_COLUMNS if table.find(c) and table.is_numeric(c)), None)
    ids = [f"{number:.0f}" for number in table.numbers(label)] if label else None
    # A label table may start with the background, which is no region.
    kept = [
        row
        for row, text in enumerate(table.text(name))
        if not (ids and ids[row] == "0" and fold(text) in ("background", "unknown"))
    ]
    table, coordinates = table.take(kept), None
    if all(table.find(axis) for axis in "xyz"):
        coordinates = np.column_stack([table.numbers(axis) for axis in "xyz"]).tolist()
    return _checked(path, Regions(table.text(name), ids and [ids[r] for r in kept], coordinates))


def _checked(path: Path, regions: Regions) -> Regions:
    if not regions.names:
        raise StudyError(f"{path}: lists no region. Give each a row.")
    seen = {""}
    for name in regions.names:
        if fold(name) in seen:
            raise StudyError(f"{path}: the region name {name!r} is empty or repeated. Rename it.")
        seen.add(fold(name))
    if regions.ids and (len(set(regions.ids)) < len(regions.ids) or "nan" in regions.ids):
        raise StudyError(f"{path}: an id is empty or repeated. Give each region its label.")
    return regions
