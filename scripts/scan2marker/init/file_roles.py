"""What a pattern of files holds, judged by its name and its first file."""

import gzip
import re
import struct
from contextlib import suppress
from pathlib import Path

from scan2marker.errors import StudyError
from scan2marker.init.layout import ID, dicom_start
from scan2marker.io.matrix import read_matrix
from scan2marker.study.bids import NIFTI

MATRICES = (".csv", ".tsv", ".txt", ".1d", ".xlsx", ".npy", ".npz", ".mat")
# Files that go with a scan: the setting, what their names have, and the kinds that take them.
COMPANIONS = {
    "confounds": (r"confound|regressor|(^|/)rp_|\.par$", ["bold"]),
    "parcellation": (r"parc|aseg", ["dwi"]),
    "mask": (r"mask|seg|gtv|voi|contour", ["pet"]),
    "t1w": (r"t1|mprage", ["bold", "dwi"]),
}
CONN_RESULTS = re.compile(r"resultsROI_Subject\d+_Condition\d+\.mat")
# DICOM's tag Modality, its four bytes of type and length, and its value.
_MODALITY = re.compile(rb"\x08\x00\x60\x00.{4}(PT|RTSTRUCT)", re.DOTALL)


def role_of(pattern: str, first: Path) -> str:
    """An input's kind, a companion's setting, "sidecar", or "" for anything else."""
    name = pattern.replace(ID, "").lower()
    if first.is_dir():
        return "pet" if b"PT" in map(_modality, sorted(first.iterdir())[:3]) else ""
    if _modality(min(first.parent.glob("[!.]*")) if first.name == "*" else first) == b"RTSTRUCT":
        return "mask"
    if CONN_RESULTS.search(first.name):
        return "conn"
    if name.endswith((".json", ".bval", ".bvec")):
        return "sidecar"
    if name.endswith((*NIFTI, ".mgz")):
        if comes_with(first, ".bval"):
            return "dwi"
        is_pet = re.search("pet|suv|fdg", name)
        if _volumes(first) > 1:
            return "pet" if is_pet else "bold"
        roles = (role for role, (words, _) in COMPANIONS.items() if re.search(words, name))
        return next(roles, "pet" if is_pet else "")
    if re.search(COMPANIONS["confounds"][0], name):
        return "confounds"
    if name.endswith(MATRICES):
        with suppress(StudyError):
            rows, columns = read_matrix(first).values.shape
            return "connectome" if rows == columns else "timeseries"
    return ""


def _modality(path: Path) -> bytes:
    found = _MODALITY.search(dicom_start(path))
    return found[1] if found else b""


def comes_with(image: Path, suffix: str) -> bool:
    return Path(str(image).removesuffix(".gz")).with_suffix(suffix).exists()


def _volumes(image: Path) -> int:
    """From a NIfTI-1 header, because image libraries are in the jobs' envs only."""
    with suppress(OSError, EOFError, struct.error):
        with (gzip.open if image.suffix == ".gz" else open)(image, "rb") as file:
            header = file.read(56)
        for order in "<>":
            size, *dimensions = struct.unpack(f"{order}i36x8h", header)
            if size == 348:
                return dimensions[4] if dimensions[0] > 3 else 1
    return 0
