"""One visit: its image in SUV, with axes in RAS order, and its lesions."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from nibabel.affines import from_matvec
from scipy import ndimage

from scan2marker.errors import ScanRejected, StudyError
from scan2marker.images.boxes import bounds
from scan2marker.images.image import Image
from scan2marker.images.nifti import ImageFile, read_labels, read_mask
from scan2marker.images.resample import resample_labels
from scan2marker.pet.radiomics.extract import lesion_features
from scan2marker.pet.radiomics.peak import RADIUS_MM
from scan2marker.pet.segment import MOST_SEEDS, segment
from scan2marker.study.pet_method import Method, VisitFiles
from scan2marker.study.pet_suv import HEAVIEST_KG, naming

MOST_LABELS = 200
MOST_OF_THE_DOSE = 1.5
MOST_RESAMPLED_VOXELS = 50_000_000
_VOLUME_SUFFIXES = (".nii", ".gz", ".hdr", ".img", ".mgz", ".mgh")


@dataclass(frozen=True)
class Visit:
    files: VisitFiles
    suv: Image
    """Finite: 0 where the file has no value."""
    missing: np.ndarray
    lean_fraction: float
    frame: str = ""
    """DICOM's frame of reference."""


def read_visit(files: VisitFiles) -> Visit:
    with naming(files.image):
        if files.factors is None:
            from scan2marker.pet.dicom import read_suv

            image, body, frame = read_suv(Path(files.image), files.body)
        else:
            image, body, frame = _weighted_sum(files.image, files.factors), files.body, ""
        image = image.canonical()
        values = np.ascontiguousarray(image.data, dtype=np.float32)
        missing = ~np.isfinite(values)
        values[missing] = 0
        _check_plausible(image.like(values), body.weight)
    return Visit(files, image.like(values), missing, body.lean_fraction(), frame)


def _weighted_sum(path: str, factors: list[float]) -> Image:
    file = ImageFile(path)
    if file.count != len(factors):
        raise StudyError(
            f"the image has {file.count} volumes, for {len(factors)} in FrameTimesStart; a dynamic "
            "image needs a sidecar that lists its frames, and `window`"
        )
    frames = zip(file.volumes(), factors, strict=True)
    return Image(np.asarray(sum(frame * factor for frame, factor in frames if factor)), file.affine)


def _check_plausible(suv: Image, weight: float | None) -> None:
    highest = suv.data.max()
    if highest <= 0:
        raise ScanRejected("the image is blank")
    remedy = "check `units`, the dose and the weight"
    # A few voxels at the injection site or in the bladder can be that high.
    hot = np.count_nonzero(suv.data > 500) if highest > 500 else 0
    if highest < 0.05 or (hot and hot > 1e-3 * np.count_nonzero(suv.data > 0)):
        raise StudyError(f"an SUV of up to {highest:.3g} is implausible; {remedy}")
    # SUV is in g/mL, and over the whole body it adds up to the weight.
    share = suv.data.sum() * suv.spacing.prod() / 1e6 / (weight or HEAVIEST_KG)
    if share > MOST_OF_THE_DOSE:
        raise StudyError(
            f"an SUV of up to {highest:.3g} is implausible, as the image would hold {share:.1f} "
            f"times the injected dose; {remedy}"
        )


def search_region(visit: Visit) -> np.ndarray | None:
    if visit.files.search is None:
        return None
    return resample_labels(read_mask(visit.files.search), visit.suv, name="the search mask").data


def find_lesions(
    visit: Visit, method: Method, search: np.ndarray | None
) -> tuple[np.ndarray, list[str]]:
    """Labels from the user's mask, or else by segmentation, and what the user should be told."""
    if visit.files.mask is None:
        lesions = segment(visit.suv, method.segmentation, search)
        notes = []
        if (count := lesions.labels.max()) > 1:
            notes.append(f"{count} lesions were segmented: check that none is normal uptake")
        if lesions.unfinished:
            notes.append(f"segmentation stopped after {MOST_SEEDS} hot spots: set `search`")
        return lesions.labels, notes
    path = Path(visit.files.mask)
    if path.suffix.lower() not in _VOLUME_SUFFIXES:
        from scan2marker.pet.rtstruct import read_structures

        with naming(path):
            return read_structures(path, visit.suv, visit.files.structures, visit.frame), []
    drawn = read_labels(path)
    wanted = np.unique(drawn.data[drawn.data != 0])
    if wanted.size > MOST_LABELS or (wanted < 0).any():
        raise StudyError(
            f"{path}: a mask may have up to {MOST_LABELS} labels, all positive; is this an image?"
        )
    labels = resample_labels(drawn.canonical(), visit.suv).data
    if (lost := np.setdiff1d(wanted, labels[labels > 0])).size:
        raise ScanRejected(f"label {lost[0]} of the mask holds no voxel of the image")
    return np.ascontiguousarray(labels), []


def measure(visit: Visit, mask: np.ndarray, method: Method) -> dict[str, float]:
    """The 108 features of one lesion."""
    if visit.missing[mask].any():
        raise ScanRejected("the image has no finite value in part of a lesion")
    suv = visit.suv
    if method.voxel_size:
        suv, mask = resampled(suv, mask, method.voxel_size)
    return lesion_features(
        suv.data,
        mask,
        suv.spacing,
        bins=method.bins,
        bin_width=method.bin_width,
        lean_fraction=visit.lean_fraction,
    )


def resampled(suv: Image, mask: np.ndarray, voxel_size: float) -> tuple[Image, np.ndarray]:
    """The lesion and its surroundings on cubic voxels, as IBSI does it: trilinear, grids aligned at
    their centres, and the mask where its interpolation reaches one half."""
    step, size = voxel_size / suv.spacing, np.array(suv.shape)
    whole = np.ceil(size / step - 1e-6)
    origin = (size - 1 - (whole - 1) * step) / 2
    ends = np.array([(axis.start, axis.stop - 1) for axis in bounds(mask)]).T
    margin = (RADIUS_MM + suv.spacing) / voxel_size + 1
    first = np.maximum(np.floor((ends[0] - origin) / step - margin), 0)
    stop = np.minimum(np.ceil((ends[1] - origin) / step + margin) + 1, whole)
    if (stop - first).prod() > MOST_RESAMPLED_VOXELS:
        raise StudyError(f"voxel_size {voxel_size:g} makes a lesion too large; choose a larger one")
    offset, shape = origin + first * step, tuple((stop - first).astype(int))
    values, filled = (
        ndimage.affine_transform(a, np.diag(step), offset, shape, float, order=1, mode="nearest")
        for a in (suv.data, mask.view(np.uint8))
    )
    if filled.max() == 0:
        raise ScanRejected(f"a lesion is too small for voxels of {voxel_size:g} mm")
    grid = suv.affine @ from_matvec(np.diag(step), offset)
    return Image(values, grid), filled >= min(0.5, filled.max()) - 1e-9
