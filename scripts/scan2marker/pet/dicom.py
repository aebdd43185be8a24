"""Reads a folder with one static DICOM PET series as an image in SUV."""

from pathlib import Path

import numpy as np
import pydicom
from pydicom.misc import is_dicom
from pydicom.pixels import get_decoder, pixel_array

from scan2marker.errors import ScanRejected, StudyError
from scan2marker.images.image import Image
from scan2marker.study.pet_dicom import body_of, files_in, reading, rescaling, suv_factors
from scan2marker.study.pet_suv import Body

LPS_TO_RAS = np.diag([-1.0, -1.0, 1.0, 1.0])


def read_suv(folder: Path, given: Body) -> tuple[Image, Body, str]:
    """SUV, the patient's measures, and the frame of reference. Other modalities are ignored."""
    with reading("a file of the DICOM series"):
        slices = _pet_files(folder)
        if not get_decoder(syntax := slices[0].file_meta.TransferSyntaxUID).is_available:
            raise StudyError(f"the pixels are compressed as {syntax.name}; decompress the series")
        slices, affine = _stacked(slices)
        values = np.empty((slices[0].Columns, slices[0].Rows, len(slices)), np.float32, order="F")
        body = body_of(slices[0], given)
        for z, (header, factor) in enumerate(zip(slices, suv_factors(slices, body), strict=True)):
            slope, intercept = rescaling(header)
            values[:, :, z] = (pixel_array(header).T * slope + intercept) * factor
        return Image(values, affine), body, str(slices[0].get("FrameOfReferenceUID", ""))


def _pet_files(folder: Path) -> list[pydicom.FileDataset]:
    files = [
        pydicom.dcmread(path, defer_size="4 KB") for path in files_in(folder) if is_dicom(path)
    ]
    if any(f.get("Modality") == "PT" and "PixelData" not in f for f in files):
        raise EOFError
    # An export often holds the same slice twice.
    slices = list({f.SOPInstanceUID: f for f in files if f.get("Modality") == "PT"}.values())
    if (series := len({header.SeriesInstanceUID for header in slices})) != 1:
        raise StudyError(f"the folder holds {series} DICOM PET series; it must hold one")
    return slices


def _stacked(slices: list[pydicom.FileDataset]) -> tuple[list[pydicom.FileDataset], np.ndarray]:
    """The slices in order along their normal, and the affine of (column, row, slice)."""
    across, down = np.array(slices[0].ImageOrientationPatient, dtype=float).reshape(2, 3)
    positions = np.array([header.ImagePositionPatient for header in slices], dtype=float)
    order = np.argsort(positions @ np.cross(across, down), kind="stable")
    positions = positions[order]
    if len(slices) < 2:
        raise ScanRejected("the DICOM series has a single slice")
    steps, step = np.diff(positions, axis=0), (positions[-1] - positions[0]) / (len(slices) - 1)
    if (np.linalg.norm(steps, axis=1) < 1e-3).any():
        raise StudyError("the series is dynamic or gated; convert it to PET-BIDS and set `window`")
    if np.abs(steps - step).max() > 0.1 * np.linalg.norm(step):
        raise ScanRejected("the DICOM series lacks slices, or they are unevenly spaced")
    between_rows, between_columns = map(float, slices[0].PixelSpacing)
    affine = np.eye(4)
    affine[:3] = np.column_stack(
        [across * between_columns, down * between_rows, step, positions[0]]
    )
    return [slices[index] for index in order], LPS_TO_RAS @ affine
