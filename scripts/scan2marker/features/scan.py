"""What the job of any input kind hands over for each scan."""

import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from scan2marker.errors import Problems, ScanRejected, some
from scan2marker.io.bundle import load_bundle, save_bundle


@dataclass
class Rows:
    """A scan's part of a feature table such as `radiomics`."""

    columns: list[str] = field(default_factory=list)
    values: np.ndarray = field(default_factory=lambda: np.empty((0, 0)))
    """Rows by columns."""
    labels: list[str] | None = None
    """A label for each lesion, where a lesion is a row; otherwise there is one row."""
    rejected: str = ""
    """Why the scan is left out of this table alone."""


@dataclass
class Scan:
    id: str = ""
    rejected: str = ""
    """Why the scan is excluded. Its measures and pictures are still shown."""
    regions: list[str] = field(default_factory=list)
    coordinates: np.ndarray | None = None
    """Regions by x, y, z in MNI millimetres, for drawing them on a brain."""
    timeseries: np.ndarray | None = None
    """Time by region, with NaN for a missing region. Connectomes are made from it."""
    connectomes: dict[str, np.ndarray] = field(default_factory=dict)
    """Symmetric matrices by weight. The default weight has the key ""."""
    tables: dict[str, Rows] = field(default_factory=dict)
    measures: dict[str, float | str] = field(default_factory=dict)
    """Quality control: a row of qc/scans/INPUT.tsv."""
    notes: list[str] = field(default_factory=list)
    """Warnings about this scan."""
    arrays: dict[str, np.ndarray] = field(default_factory=dict)
    """Anything else that the kind's own later rules need."""
    files: dict[str, bytes] = field(default_factory=dict)
    """Files to publish, as "FOLDER/SUFFIX": content. "lesions/.nii.gz" becomes
    lesions/INPUT/ID.nii.gz, and "qc/pictures/_carpet.png" qc/pictures/INPUT/ID_carpet.png."""

    def note_missing_regions(self, missing: np.ndarray) -> None:
        """`missing` is a mask of `regions`. The scan is rejected if it leaves no edge."""
        names = [self.regions[place] for place in np.flatnonzero(missing)]
        self.measures["missing_regions"] = len(names)
        if len(self.regions) - len(names) < 2:
            raise ScanRejected("fewer than two regions have a signal")
        if names:
            self.notes.append(f"flat or missing regions: {some(names)}")


def process_scans(scans: dict[str, Any], process: Callable[[Scan, Any], None]) -> list[Scan]:
    """Let `process` fill in a Scan from each scan's settings. ScanRejected excludes that scan."""
    problems, done = Problems(), []
    for scan_id, settings in scans.items():
        logging.getLogger("scan2marker").info("Scan %s", scan_id)
        scan = Scan(scan_id)
        with problems.gather(f"scan {scan_id}"):
            try:
                process(scan, settings)
            except ScanRejected as reason:
                scan.rejected = str(reason)
        done.append(scan)
    problems.raise_any()
    return done


def save_scans(path: Path, scans: Iterable[Scan]) -> None:
    save_bundle(
        path,
        [
            vars(scan)
            | {
                "tables": {name: vars(rows) for name, rows in scan.tables.items()},
                "files": {k: np.frombuffer(v, np.uint8) for k, v in scan.files.items()},
            }
            for scan in scans
        ],
    )


def load_scans(paths: Iterable[Path]) -> Iterator[Scan]:
    """All scans of these files in order, the rejected too."""
    for path in paths:
        for stored in load_bundle(path):
            tables = {name: Rows(**rows) for name, rows in stored["tables"].items()}
            files = {name: content.data for name, content in stored["files"].items()}
            yield Scan(**stored | {"tables": tables, "files": files})


def usable_scans(paths: Iterable[Path]) -> Iterator[Scan]:
    return (scan for scan in load_scans(paths) if not scan.rejected)
