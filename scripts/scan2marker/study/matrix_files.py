"""An input that is a matrix file for each scan: time series or connectomes."""

from collections.abc import Callable
from pathlib import Path

from scan2marker.errors import Problems
from scan2marker.features.region_table import read_regions
from scan2marker.features.regions import regions_of_file
from scan2marker.io.matrix import BINARY, Matrix
from scan2marker.study.files import stamp
from scan2marker.study.inputs.base import Context, Located
from scan2marker.study.settings import Settings


class MatrixFiles(Settings):
    path: str
    """Each scan's file, with `{column}` from the participants table: csv, tsv, txt, 1D, xlsx,
    npy, npz or mat."""
    regions: str | None = None
    """A table of the regions, with a `name` and perhaps an `id` and `x`, `y`, `z` in MNI space.
    Without it they are named by a header in the files, or numbered."""
    variable: str | None = None
    """The matrix's name in a mat or npz file that holds several, or its sheet."""

    def locate_files(self, context: Context, read: Callable[[Path, int | None], Matrix]) -> Located:
        """Find the files, and try `read` on the first, so that a wrong format shows at once."""
        problems, regions = Problems(), None
        found: dict[str, Path] = {}
        with problems.gather():
            regions = read_regions(context.paths.existing(self.regions)) if self.regions else None
        with problems.gather():
            found, missing = context.paths.find(self.path, context.people)
        problems.raise_any()
        if not found:
            return Located({}, missing)
        first = next(iter(found.values()))
        matrix = read(first, len(regions.names) if regions else None)
        regions = regions or regions_of_file(matrix.column_names, matrix.values.shape[1])
        regions.places(first, matrix.column_names, matrix.values.shape[1])
        return Located(
            {scan_id: stamp(path) for scan_id, path in found.items()},
            missing,
            settings={"regions": vars(regions), "variable": self.variable},
            connectomes=[""],
            regions=len(regions.names),
            measures=["missing_regions"],
            seconds=0.002 + (3e-8 if first.suffix.lower() in BINARY else 1e-7) * matrix.values.size,
        )
