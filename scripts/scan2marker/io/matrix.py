"""The one reader of users' matrices: text, spreadsheets, NumPy and MATLAB files."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from scan2marker.errors import ScanRejected, StudyError, nearest, some
from scan2marker.io.cells import read_cells
from scan2marker.io.damage import rejecting_damage
from scan2marker.io.matrix_cells import parse_matrix

MAX_VALUES = 100_000_000
BINARY = (".npy", ".npz", ".mat")


@dataclass(frozen=True)
class Matrix:
    values: np.ndarray
    """float64, with NaN for missing values."""
    column_names: list[str] | None = None
    row_names: list[str] | None = None

    def transposed(self) -> "Matrix":
        return Matrix(self.values.T, self.row_names, self.column_names)


def read_matrix(path: Path, variable: str | None = None) -> Matrix:
    """`variable` names the array or the sheet in a file that holds several."""
    if path.suffix.lower() not in BINARY:
        first, *others = read_cells(path, variable, spaces=True)
        if others:
            raise StudyError(f"{first.source}: is one of several. Name a sheet with `variable`.")
        return Matrix(*parse_matrix(first))
    arrays = read_arrays(path)
    matrices = {
        name: array
        for name, array in arrays.items()
        if sum(size > 1 for size in array.shape) == 2 and array.dtype.kind in "fiub"
    }
    if variable is not None and variable not in matrices:
        raise StudyError(f"{path}: has no matrix {variable!r}.{nearest(variable, matrices)}")
    if variable is None and len(matrices) != 1:
        found = some(f"{name} {array.shape}" for name, array in arrays.items()) or "nothing"
        remedy = "Name one with `variable`" if matrices else "Save one matrix of numbers a scan"
        raise StudyError(f"{path}: holds {found}. {remedy}.")
    values = matrices[variable or next(iter(matrices))]
    if values.size > MAX_VALUES:
        raise StudyError(f"{path}: has over {MAX_VALUES:,} values. Is this a matrix of regions?")
    return Matrix(np.array(np.squeeze(values), dtype=np.float64))


def read_arrays(path: Path) -> dict[str, np.ndarray]:
    """The arrays of a .npy, .npz or .mat file, by name."""
    try:
        with rejecting_damage("it"):
            if path.suffix.lower() == ".npy":
                return {"array": np.load(path, mmap_mode="r")}
            if path.suffix.lower() == ".npz":
                with np.load(path) as archive:
                    return dict(archive)
            return _read_matlab(path)
    except ScanRejected as cause:
        raise StudyError(f"{path}: cannot be read; {cause}. Export or copy it again.") from None


def _read_matlab(path: Path) -> dict[str, np.ndarray]:
    from scipy.io import matlab

    if matlab.matfile_version(path)[0] < 2:
        stored = {k: v for k, v in matlab.loadmat(path).items() if not k.startswith("__")}
        return {k: v.toarray() if hasattr(v, "toarray") else v for k, v in stored.items()}
    import h5py

    with h5py.File(path) as file:
        # Version 7.3 is HDF5, where MATLAB's axes are reversed.
        return {k: np.asarray(v).T for k, v in file.items() if isinstance(v, h5py.Dataset)}
