"""Turns a DICOM RT structure set into labels on an image's grid."""

from collections import defaultdict
from pathlib import Path

import numpy as np
import pydicom
from nibabel.affines import apply_affine
from pydicom.misc import is_dicom
from skimage.draw import polygon2mask

from scan2marker.errors import ScanRejected, StudyError
from scan2marker.images.image import Image
from scan2marker.pet.dicom import LPS_TO_RAS
from scan2marker.study.pet_dicom import reading

FARTHEST_VOXELS = 1e5


def read_structures(path: Path, grid: Image, names: list[str], frame: str = "") -> np.ndarray:
    """Label k is the k-th of `names`; where two overlap, the earlier wins.

    A file with one structure needs no name. `frame` is the image's frame of reference, if known.
    """
    if not is_dicom(path):
        raise StudyError("the mask is neither NIfTI nor DICOM; convert it to NIfTI")
    with reading("the structure set"):
        file = pydicom.dcmread(path)
        if file.get("Modality") != "RTSTRUCT":
            raise StudyError("the mask is DICOM but not an RTSTRUCT; convert it to NIfTI")
        structures = {str(s.ROIName).strip(): s for s in file.StructureSetROISequence}
        numbers = {name: int(structure.ROINumber) for name, structure in structures.items()}
        frames = {name: s.get("ReferencedFrameOfReferenceUID") for name, s in structures.items()}
        to_voxels = np.linalg.inv(grid.affine) @ LPS_TO_RAS
        outlines = {
            int(drawn.ReferencedROINumber): [
                apply_affine(to_voxels, np.array(contour.ContourData, dtype=float).reshape(-1, 3))
                for contour in drawn.get("ContourSequence", [])
                if contour.ContourGeometricType in ("CLOSED_PLANAR", "CLOSEDPLANAR_XOR")
            ]
            for drawn in file.get("ROIContourSequence", [])
        }
        drawn_points = (points for contours in outlines.values() for points in contours)
        if not all(np.abs(points).max() < FARTHEST_VOXELS for points in drawn_points):
            raise ValueError
    if not names and len(structures) == 1:
        names = list(structures)
    if not structures.keys() & set(names):
        raise StudyError(f"set `structures` to some of those in the mask: {', '.join(structures)}")
    labels = np.zeros(grid.shape, dtype=np.int32)
    for label, name in enumerate(names, start=1):
        if name not in numbers or not (contours := outlines.get(numbers[name])):
            continue
        if frame and (frames[name] or frame) != frame:
            raise ScanRejected(
                f"structure {name} was drawn in another frame of reference than the PET series"
            )
        if not (filled := _fill(contours, grid.shape)).any():
            raise ScanRejected(f"structure {name} holds no voxel of the image")
        labels[filled & (labels == 0)] = label
    return labels


def _fill(contours: list[np.ndarray], shape: tuple[int, ...]) -> np.ndarray:
    """Voxels whose centres lie within the contours; a contour within another is a hole.

    Contours are often drawn on a CT's slices, so each slice takes the nearest contoured plane.
    """
    spread = np.max([np.ptp(points, axis=0) for points in contours], axis=0)
    axis = int(spread.argmin())
    if spread[axis] > 0.25:
        raise StudyError("the contours are oblique to the image's slices; give a NIfTI mask")
    planes = defaultdict(list)
    for points in contours:
        planes[round(points[:, axis].mean(), 2)].append(np.delete(points, axis, axis=1))
    heights = np.array(sorted(planes))
    gaps = np.diff(heights)
    # The usual gap is the thickness; a few wide ones separate parts of the structure.
    thickness = np.quantile(gaps, 0.5, method="lower") if gaps.size else 1.0
    mask = np.zeros(shape, dtype=bool)
    for z, section in enumerate(np.moveaxis(mask, axis, 0)):
        nearest = heights[np.abs(heights - z).argmin()]
        if abs(nearest - z) <= thickness / 2 + 0.01:
            for polygon in planes[nearest]:
                section ^= polygon2mask(section.shape, polygon)
    return mask
