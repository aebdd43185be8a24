"""Take one person's BOLD runs to cleaned regional time series, with their quality control."""

from pathlib import Path
from typing import Any

from scan2marker.atlases.atlas import Atlas, load_atlas
from scan2marker.bold.preprocessed import refuse_scanner_space
from scan2marker.bold.scan import Acquisition, Overlay, PoorScan, Signals, process_scan
from scan2marker.features.scan import Scan, process_scans, save_scans
from scan2marker.figures.bold import carpet_figure, registration_figure
from scan2marker.figures.slices import png
from scan2marker.job import JobSettings, run
from scan2marker.study.bold_steps import BoldSteps
from scan2marker.study.job_files import from_settings


def fill(scan: Scan, about: dict[str, Any], atlas: Atlas, job: JobSettings) -> None:
    files, steps = from_settings(Acquisition, about), BoldSteps(**job["steps"])
    if job["assumed"] and not files.raw:
        refuse_scanner_space(files.runs[0], atlas)
    shown: Signals | None
    overlay: Overlay | None
    try:
        shown = process_scan(files, atlas, steps, job["seed_maps"])
        overlay = shown.overlay
    except PoorScan as poor:
        scan.rejected, overlay, shown = str(poor), poor.overlay, poor.signals
    if overlay:
        scan.files["qc/pictures/_registration.png"] = png(registration_figure(overlay, files.raw))
    if shown:
        threshold = steps.denoise.fd_threshold if steps.denoise else None
        scan.files["qc/pictures/_carpet.png"] = png(carpet_figure(shown.runs, threshold))
        scan.regions, scan.coordinates = atlas.names, atlas.centres
        scan.timeseries, scan.notes = shown.timeseries, shown.warnings
        scan.measures |= shown.measures
        scan.arrays = {"coverage": shown.coverage}
        scan.arrays |= vars(shown.seed_maps) if shown.seed_maps else {}


def main(settings: JobSettings, atlas: Path, out: Path) -> None:
    regions, job = load_atlas(atlas), settings["input"]
    save_scans(out, process_scans(settings["scans"], lambda s, about: fill(s, about, regions, job)))


if __name__ == "__main__":
    run(main)
