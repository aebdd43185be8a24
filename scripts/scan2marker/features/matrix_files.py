"""A user's time series or connectome file as a scan."""

from pathlib import Path
from typing import Any

import numpy as np

from scan2marker.errors import ScanRejected, StudyError
from scan2marker.features.connectomes import spread
from scan2marker.features.regions import Regions
from scan2marker.features.scan import Scan
from scan2marker.graph.matrix import symmetric
from scan2marker.io.matrix import Matrix, read_matrix
from scan2marker.io.names import fold

# No usable scan is shorter, so a shorter axis must be the regions.
FEWEST_VOLUMES = 50


def read_timeseries(path: Path, settings: dict[str, Any], regions: int | None) -> Matrix:
    """Time by region. `regions` is their number, where a table gives it."""
    matrix = read_matrix(path, settings["variable"])
    while matrix.values.shape[1] > 2 and _is_clock(matrix.values[:, 0]):
        names = matrix.column_names and matrix.column_names[1:]
        matrix = Matrix(matrix.values[:, 1:], names, matrix.row_names)
    axis = settings["regions_in"] or _regions_in(path, matrix, regions)
    return matrix.transposed() if axis == "rows" else matrix


def _is_clock(column: np.ndarray) -> bool:
    """It counts, or rises for longer than any signal does: a time with censored gaps."""
    steps = np.diff(column) if np.isfinite(column).all() else np.empty(0)
    is_rising = len(steps) > 2 and (steps > 0).all()
    return bool(is_rising and (len(steps) >= 20 or np.allclose(steps, steps[0])))


def _regions_in(path: Path, matrix: Matrix, regions: int | None) -> str:
    rows, columns = matrix.values.shape
    for in_rows, in_columns in (
        (rows == regions, columns == regions),
        (_are_names(matrix.row_names), _are_names(matrix.column_names)),
        (rows < FEWEST_VOLUMES <= columns, columns < FEWEST_VOLUMES <= rows),
        (False, matrix.column_names is not None and matrix.column_names[0] != "0"),
    ):
        if in_rows != in_columns:
            return "rows" if in_rows else "columns"
    raise StudyError(
        f"{path}: has {rows} rows and {columns} columns, and either could be the regions. "
        "Add `regions_in: columns` or `regions_in: rows` to the input."
    )


def _are_names(labels: list[str] | None) -> bool:
    return labels is not None and not all(label.replace(".", "").isdecimal() for label in labels)


def read_connectome(path: Path, settings: dict[str, Any]) -> Matrix:
    matrix = read_matrix(path, settings["variable"])
    values, names, rows = matrix.values, matrix.column_names, matrix.row_names
    place = {fold(name): index for index, name in enumerate(rows or [])}
    if names and sorted(map(fold, names)) == sorted(place) and len(place) == len(values):
        values = values[[place[fold(name)] for name in names]]
    try:
        return Matrix(symmetric(values), names or rows)
    except StudyError as error:
        raise StudyError(f"{path}: {error}.") from None


def fill_scan(scan: Scan, path: Path, settings: dict[str, Any]) -> None:
    regions = Regions(**settings["regions"])
    scan.regions = regions.names
    scan.coordinates = None if regions.coordinates is None else np.array(regions.coordinates)
    fill = _fill_timeseries if settings["kind"] == "timeseries" else _fill_connectome
    scan.note_missing_regions(fill(scan, path, settings, regions))


def _fill_timeseries(
    scan: Scan, path: Path, settings: dict[str, Any], regions: Regions
) -> np.ndarray:
    """Returns a mask of the missing regions."""
    matrix = read_timeseries(path, settings, len(regions.names))
    places = regions.places(path, matrix.column_names, matrix.values.shape[1])
    # Volumes that another program censored are rows of n/a.
    volumes = matrix.values[np.isfinite(matrix.values).any(axis=1)]
    scan.timeseries = series = np.full((len(volumes), len(regions.names)), np.nan)
    series[:, places] = volumes
    scan.measures["volumes"] = len(volumes)
    if len(volumes) < settings["min_volumes"]:
        raise ScanRejected(f"{len(volumes)} volumes; {settings['min_volumes']} are needed")
    missing = ~np.isfinite(series).all(axis=0) | (series == series[0]).all(axis=0)
    series[:, missing] = np.nan
    return missing


def _fill_connectome(
    scan: Scan, path: Path, settings: dict[str, Any], regions: Regions
) -> np.ndarray:
    """Returns a mask of the missing regions."""
    matrix = read_connectome(path, settings)
    places = regions.places(path, matrix.column_names, len(matrix.values))
    weights = scan.connectomes[""] = spread(matrix.values, places, len(regions.names))
    if not (np.abs(weights) > 0).any():
        raise ScanRejected("every edge is zero or missing")
    return np.isfinite(weights).sum(axis=0) <= 1
