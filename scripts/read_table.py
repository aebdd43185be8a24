"""Read the participants' rows of a feature table."""

from pathlib import Path

import numpy as np

from scan2marker.features.scan import Rows, Scan, save_scans
from scan2marker.io.table import read_table
from scan2marker.job import JobSettings, run


def main(settings: JobSettings, out: Path) -> None:
    source = settings["input"]
    table = read_table(Path(source["file"]["path"]), source["keys"], source["sheet"])
    values = table.take(settings["scans"].values()).matrix(source["columns"])
    scans, columns = [], source["columns"]
    for scan_id, row in zip(settings["scans"], values, strict=True):
        if np.isnan(row).all():
            scans.append(Scan(scan_id, rejected="every feature is missing"))
        else:
            scans.append(Scan(scan_id, tables={"": Rows(columns, row[np.newaxis])}))
            # Only the first scan's names are read, and there may be very many.
            columns = []
    save_scans(out, scans)


if __name__ == "__main__":
    run(main)
