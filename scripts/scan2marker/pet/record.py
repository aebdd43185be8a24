"""What a participant's PET job hands over: feature rows, masks and quality measures."""

import numpy as np

from scan2marker.features.scan import Rows, Scan
from scan2marker.images.image import Image
from scan2marker.images.nifti import gzipped_nifti
from scan2marker.pet.radiomics.catalogue import NAMES
from scan2marker.pet.scan import Measured
from scan2marker.study.pet_method import Method


def record_baseline(scan: Scan, baseline: Measured, method: Method) -> None:
    labels, suv = baseline.labels.data, baseline.visit.suv
    hottest = labels == next(iter(baseline.features))
    scan.tables["radiomics"] = _rows(baseline, method)
    scan.files["lesions/.nii.gz"] = gzipped_nifti(baseline.labels)
    scan.notes += baseline.warnings
    scan.measures |= {
        "lesions": np.unique(labels[labels > 0]).size,
        "suv_max": round(float(suv.data[hottest].max()), 3),
        "volume_ml": round(float(hottest.sum() * suv.spacing.prod() / 1000), 3),
        "voxel_size": _voxel_size(suv, method.voxel_size),
    }
    if method.voxel_size:
        scan.measures["acquired_voxel_size"] = _voxel_size(suv)


def record_change(scan: Scan, change: Measured, method: Method) -> None:
    scan.tables["delta"] = _rows(change, method)
    scan.files["lesions/_followup.nii.gz"] = gzipped_nifti(change.labels)
    scan.notes += [f"at follow-up, {warning}" for warning in change.warnings]
    scan.measures |= {"vanished": len(change.vanished), "new_lesions": len(change.new)}
    if (size := _voxel_size(change.visit.suv, method.voxel_size)) != scan.measures["voxel_size"]:
        scan.notes.append(f"at follow-up, voxels are {size}: set `voxel_size`")


def _rows(measured: Measured, method: Method) -> Rows:
    labels = sorted(measured.features)
    values = np.array([list(measured.features[label].values()) for label in labels])
    return Rows(NAMES, values, list(map(str, labels)) if method.rows == "lesion" else None)


def _voxel_size(image: Image, resampled: float | None = None) -> str:
    return " x ".join(f"{resampled or mm:.2f}" for mm in image.spacing) + " mm"
