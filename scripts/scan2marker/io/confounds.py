"""Tables of nuisance signals: any fMRIPrep's, SPM's rp_*.txt, FSL's .par, or one's own."""

from pathlib import Path

import numpy as np

from scan2marker.errors import StudyError
from scan2marker.io.cells import read_cells
from scan2marker.io.names import fold
from scan2marker.io.numbers import as_number
from scan2marker.io.table import Table

MOTION = ["trans_x", "trans_y", "trans_z", "rot_x", "rot_y", "rot_z"]
FD = "framewise_displacement"
# fMRIPrep before 1.2 wrote CamelCase.
EARLY_NAMES = dict(zip(["x", "y", "z", "rotx", "roty", "rotz"], MOTION, strict=True)) | {
    "whitematter": "white_matter",
    "globalsignal": "global_signal",
    "framewisedisplacement": FD,
    "stddvars": "std_dvars",
    "acompcor": "a_comp_cor_",
    "aromaaggrcomp": "aroma_motion_",
    "nonsteadystateoutlier": "non_steady_state_outlier",
}


def read_confounds(path: Path) -> dict[str, np.ndarray]:
    """Each column, by its `column_name`; without a header, by its number."""
    cells = read_cells(path, spaces=True)[0].without_empty_rows()
    # The header is the line above the first that is mostly numbers.
    rows = range(len(cells))
    start = next((row for row in rows if _mostly_numbers(cells.row(row))), None)
    if start is None:
        raise StudyError(f"{path}: has no row of numbers. Give it a row for each volume.")
    body = cells.take(rows[start:])
    header = cells.row(start - 1) if start else _unwritten_header(path, body.width(0))
    for row in range(len(body)):
        if body.width(row) != len(header):
            raise StudyError(
                f"{body.place(row)}: has {body.width(row)} values for {len(header)} columns. "
                "Write n/a where one is missing."
            )
    # A column without a name holds row numbers.
    places = {column_name(name): place for place, name in enumerate(header) if name}
    if len(places) < sum(map(bool, header)):
        raise StudyError(f"{path}: has two columns of one name. Rename one of them.")
    values = Table(path, places, body).matrix(list(places))
    if len(values) > 1:  # differences have no first value
        values[0] = np.where(np.isnan(values[0]), values[1], values[0])
    return dict(zip(places, values.T, strict=True))


def has_motion(columns: dict[str, np.ndarray]) -> bool:
    return FD in columns or columns.keys() >= set(MOTION)


def _mostly_numbers(row: list[str]) -> bool:
    return 2 * sum(as_number(cell) is None for cell in row) <= sum(map(bool, row))


def _unwritten_header(path: Path, count: int) -> list[str]:
    if count == 6 and path.suffix == ".par":
        return MOTION[3:] + MOTION[:3]
    if count == 6 and path.name.startswith("rp_"):
        return MOTION
    return [str(number + 1) for number in range(count)]


def column_name(column: str) -> str:
    """fMRIPrep's current name for it, in lower case."""
    name = fold(column).replace(" ", "_")
    stem = name.rstrip("0123456789")
    return EARLY_NAMES.get(stem, stem) + name[len(stem) :]
