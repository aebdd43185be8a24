"""Read a batch of CONN's region-to-region matrices."""

from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from scan2marker.errors import ScanRejected, StudyError, some
from scan2marker.features.scan import Scan, process_scans, save_scans
from scan2marker.graph.matrix import symmetric
from scan2marker.io.conn import read_conn
from scan2marker.job import JobSettings, run

read_once = lru_cache(maxsize=1)(read_conn)


def fill(scan: Scan, about: dict[str, Any], settings: JobSettings) -> None:
    path, regions = Path(about["file"]["path"]), settings["regions"]
    results, names = read_once(path), regions["names"]
    if lacking := [name for name in names if name not in results.names]:
        raise StudyError(f"{path}: lacks {some(lacking)}. Keep the shared ones with `regions`.")
    subjects = results.z.shape[2]
    if (about["subject"] or subjects) > subjects or not (about["subject"] or subjects == 1):
        raise StudyError(f"{path}: holds {subjects} subjects. Correct the input's `subject`.")
    places = [results.names.index(name) for name in names]
    z = np.array(results.z[..., (about["subject"] or 1) - 1][np.ix_(places, places)], float)
    np.fill_diagonal(z, 0)
    # CONN writes NaN or 0 for a region without a signal.
    absent = ~(np.abs(z) > 0).any(axis=0)
    if (~absent).sum() < 2:
        raise ScanRejected("every edge is zero or missing")
    z[absent], z[:, absent] = np.nan, np.nan
    try:
        z = symmetric(z)
    except StudyError as error:
        raise StudyError(f"{path}: {error}. Only CONN's correlations can be read.") from None
    scan.connectomes[""] = z if settings["fisher_z"] else np.tanh(z)
    scan.regions = names
    scan.coordinates = regions["coordinates"] and np.array(regions["coordinates"])
    scan.note_missing_regions(absent)


def main(settings: JobSettings, out: Path) -> None:
    scans = process_scans(settings["scans"], lambda scan, one: fill(scan, one, settings["input"]))
    save_scans(out, scans)


if __name__ == "__main__":
    run(main)
