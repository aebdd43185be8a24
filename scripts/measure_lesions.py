"""Find the lesions in a batch of PET scans, compute their features, and draw them."""

from functools import partial
from pathlib import Path

from scan2marker.errors import ScanRejected
from scan2marker.features.scan import Rows, Scan, process_scans, save_scans
from scan2marker.figures.pet import lesion_picture, rejected_picture
from scan2marker.job import JobSettings, run
from scan2marker.pet.record import record_baseline, record_change
from scan2marker.pet.scan import measure_baseline, measure_change
from scan2marker.pet.visit import read_visit
from scan2marker.study.job_files import from_settings
from scan2marker.study.pet_method import Method, VisitFiles

PICTURE = "qc/pictures/_lesions.png"


def process(method: Method, scan: Scan, visits: JobSettings) -> None:
    visit = read_visit(from_settings(VisitFiles, visits["baseline"]))
    try:
        baseline, change = measure_baseline(visit, method), None
    except ScanRejected as reason:
        scan.files[PICTURE] = rejected_picture(visit.suv, f"{scan.id}: {reason}")
        raise
    record_baseline(scan, baseline, method)
    try:
        if "no_followup" in visits:
            raise ScanRejected(visits["no_followup"])
        if "followup" in visits:
            later = read_visit(from_settings(VisitFiles, visits["followup"]))
            change = measure_change(baseline, later, method)
            record_change(scan, change, method)
    except ScanRejected as reason:
        scan.tables["delta"] = Rows(rejected=f"at follow-up, {reason}")
        scan.notes.append(scan.tables["delta"].rejected)
    scan.files[PICTURE] = lesion_picture(baseline, change, scan.id)


def main(settings: JobSettings, out: Path) -> None:
    save_scans(out, process_scans(settings["scans"], partial(process, Method(**settings["input"]))))


if __name__ == "__main__":
    run(main)
