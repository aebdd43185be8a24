"""Naming and ordering a matrix's regions by the study's region table."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from scan2marker.errors import StudyError, some
from scan2marker.io.names import fold

MAX_REGIONS = 1200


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
