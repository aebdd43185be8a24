"""Turn a diffusion scan into connectomes, with its quality measures and pictures."""

from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from scan2marker.atlases.atlas import load_atlas
from scan2marker.dwi.acquisition import Acquisition, Options
from scan2marker.dwi.pipeline import Result, process_scan
from scan2marker.dwi.tractogram import write_tck
from scan2marker.features.scan import Scan, process_scans, save_scans
from scan2marker.figures.dwi import dwi_pictures
from scan2marker.images.nifti import gzipped_nifti
from scan2marker.job import JobSettings, run
from scan2marker.study.job_files import from_settings


def main(settings: JobSettings, atlas: list[Path], out: Path) -> None:
    shared = settings["input"]
    options = Options(seed=settings["seed"], **shared["options"])
    table = pd.DataFrame(shared["regions"]) if "regions" in shared else None
    template = load_atlas(atlas[0]) if atlas else None

    def fill(scan: Scan, found: dict[str, Any]) -> None:
        scan.notes = [f"not joined to the other runs: {name}" for name in found["unused"]]
        result = process_scan(from_settings(Acquisition, found), options, template or table)
        scan.regions, scan.measures = result.regions.names, result.measures
        scan.notes += result.notes
        coordinates = template.centres if template else shared.get("coordinates")
        scan.coordinates = None if coordinates is None else np.array(coordinates)
        scan.connectomes = dict(result.matrices)
        scan.connectomes[""] = scan.connectomes.pop("microstructure")
        scan.files = {f"qc/pictures/_{name}.png": png for name, png in dwi_pictures(result).items()}
        if shared["keep_tractogram"]:
            scan.files |= tractogram_files(result)

    save_scans(out, process_scans(settings["scans"], fill))


def tractogram_files(result: Result) -> dict[str, bytes]:
    lines, weights = BytesIO(), BytesIO()
    write_tck(result.tractogram, lines)
    np.savetxt(weights, result.weights, "%.6g")
    return {
        "tractograms/.tck": lines.getvalue(),
        "tractograms/_weights.txt": weights.getvalue(),
        "tractograms/_labels.nii.gz": gzipped_nifti(result.regions.labels),
    }


if __name__ == "__main__":
    run(main)
