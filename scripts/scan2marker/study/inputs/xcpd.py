"""Regional time series in a folder of XCP-D's outputs."""

from functools import cache
from typing import Any, Literal

from pydantic import Field

from scan2marker.errors import StudyError, nearest
from scan2marker.features.matrix_files import FEWEST_VOLUMES
from scan2marker.features.regions import regions_of_file
from scan2marker.io.matrix import read_matrix
from scan2marker.study.bids import BidsFile, BidsFolder
from scan2marker.study.bold_files import RunChoice, of_same_run
from scan2marker.study.files import stamp
from scan2marker.study.inputs.base import Context, FunctionalInput, Located

TSV = (".tsv",)


class XcpdInput(RunChoice, FunctionalInput):
    """XCP-D's parcellated time series, without the volumes that it censored, with runs joined."""

    motion = "mean_fd"
    worst_first = "mean_fd"

    kind: Literal["xcpd"]
    bids: str
    """XCP-D's output folder."""
    atlas: str
    """As XCP-D's files name it, such as `4S156Parcels`."""
    min_volumes: int = Field(FEWEST_VOLUMES, ge=3)
    """Shorter scans are excluded."""

    def locate(self, context: Context) -> Located:
        key = cache(self._atlas_key)
        found, missing = self.find_runs(context, "timeseries", lambda b: {key(b): self.atlas}, TSV)
        if not found:
            return Located({}, missing)
        scans = {
            name: [_run(images.folder, file) for file in images.files if images.folder]
            for name, images in found.items()
        }
        first = read_matrix(next(iter(found.values())).paths[0])
        regions = regions_of_file(first.column_names, first.values.shape[1])
        has_motion = any(run["motion"] for runs in scans.values() for run in runs)
        return Located(
            scans,
            missing,
            settings={"regions": vars(regions), "min_volumes": self.min_volumes},
            timeseries=True,
            connectomes=[""],
            regions=len(regions.names),
            measures=["volumes", "missing_regions"] + ["mean_fd"] * has_motion,
            seconds=0.01 + 1e-6 * first.values.size,
        )

    def methods(self) -> str:
        return (
            f"Time series in the {self.atlas} atlas came from XCP-D (Mehta 2024), without its "
            f"censored volumes. Scans with under {self.min_volumes} volumes were excluded. "
            + super().methods()
        )

    def _atlas_key(self, folder: BidsFolder) -> str:
        """Versions differ in whether the entity is `seg` or `atlas`."""
        offered = {
            file.entities[key]: key
            for subject in sorted(folder.subjects)[:10]
            for file in folder.find(subject, "func", "timeseries", {}, TSV)
            for key in ("seg", "atlas")
            if key in file.entities
        }
        if self.atlas not in offered:
            raise StudyError(
                f"{folder.root}: has no series in {self.atlas!r}.{nearest(self.atlas, offered)}"
            )
        return offered[self.atlas]


def _run(folder: BidsFolder, file: BidsFile) -> dict[str, Any]:
    paths = {k: of_same_run(folder, file, (k,), {}, TSV) for k in ("outliers", "motion")}
    return {key: path and stamp(path) for key, path in (paths | {"series": file.path}).items()}


INPUT = XcpdInput
