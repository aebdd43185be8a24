"""Read a batch of XCP-D's time series, drop the censored volumes, and join each person's runs."""

from pathlib import Path
from typing import Any

import numpy as np

from scan2marker.errors import ScanRejected
from scan2marker.features.matrix_files import fill_scan
from scan2marker.features.scan import Scan, process_scans, save_scans
from scan2marker.io.confounds import FD
from scan2marker.io.table import read_table
from scan2marker.job import JobSettings, run

LAYOUT = {"kind": "timeseries", "variable": None, "regions_in": "columns", "min_volumes": 3}


def column(file: dict[str, str]) -> np.ndarray:
    """The displacement that XCP-D censored by, or its marks on the censored volumes."""
    table = read_table(Path(file["path"]), [FD])
    return table.numbers(table.find(f"{FD}_filtered") or FD)


def kept_volumes(files: dict[str, Any], settings: JobSettings) -> np.ndarray:
    """z-scores. By XCP-D's mode, censored volumes are either gone or interpolated."""
    one, path = Scan(), Path(files["series"]["path"])
    fill_scan(one, path, settings | LAYOUT)
    series = np.asarray(one.timeseries)
    if files["outliers"]:
        kept = column(files["outliers"]) == 0
        if len(series) not in (len(kept), kept.sum()):
            raise ScanRejected(f"{path.name} has {len(series)} volumes, which its outliers belie")
        series = series[kept] if len(series) == len(kept) else series
    if len(series) < 3:
        return series[:0]
    spread = series.std(axis=0, ddof=1)
    return (series - series.mean(axis=0)) / np.where(spread > 0, spread, np.nan)


def fill(scan: Scan, runs: list[dict[str, Any]], settings: JobSettings) -> None:
    if all(files["motion"] for files in runs):
        scan.measures["mean_fd"] = np.concatenate([column(f["motion"])[1:] for f in runs]).mean()
    if not all(files["outliers"] for files in runs):
        scan.notes.append("no outliers.tsv, so any interpolated volumes are still in")
    series = np.vstack([kept_volumes(files, settings) for files in runs])
    absent = np.isnan(series).any(axis=0)
    series[:, absent] = np.nan
    scan.regions, scan.timeseries = settings["regions"]["names"], series
    scan.measures["volumes"] = len(series)
    if len(series) < settings["min_volumes"]:
        raise ScanRejected(f"too short: {len(series)} volumes are kept, under `min_volumes`")
    scan.note_missing_regions(absent)


def main(settings: JobSettings, out: Path) -> None:
    scans = process_scans(settings["scans"], lambda scan, runs: fill(scan, runs, settings["input"]))
    save_scans(out, scans)


if __name__ == "__main__":
    run(main)
