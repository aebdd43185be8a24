"""Reads images so that a damaged file is a rejected scan, and a machine's fault is not.

nibabel parses the header (NIfTI, Analyze or MGH); ISA-L inflates the voxels, about three times
as fast as zlib, a volume at a time.
"""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any, cast

import nibabel
import numpy as np
from isal import igzip

from scan2marker.errors import ScanRejected
from scan2marker.images.image import Image
from scan2marker.io.damage import rejecting_damage

GREATEST_DEFLATE_RATIO = 1032
SECONDS = {"sec": 1.0, "msec": 1e-3, "usec": 1e-6}


class ImageFile:
    """An image's header, with its voxels still on disk."""

    def __init__(self, path: Path | str) -> None:
        self.path = Path(path)
        # nibabel reports a file that it may not open as one of unknown type.
        self.path.open("rb").close()
        with rejecting_damage(self.path.name):
            image = nibabel.load(self.path)
        if not isinstance(image, nibabel.AnalyzeImage | nibabel.MGHImage):
            raise ScanRejected(f"{self.path.name} is not a NIfTI, Analyze or MGH volume")
        self.header: Any = image.header
        self.affine: np.ndarray = np.array(image.affine, dtype=np.float64)
        self._stored = cast(Any, image.dataobj)
        sizes = [int(size) for size in image.shape] + [1, 1]
        self.shape = tuple(sizes[:3])
        self.count = math.prod(sizes[3:])
        self._voxel_file = Path(self._stored.file_like)
        self._gzipped = self._voxel_file.suffix.lower() in (".gz", ".mgz")
        self._check(sizes)

    @property
    def oriented(self) -> bool:
        """Whether the file says which side is left."""
        if isinstance(self.header, nibabel.Nifti1Header):
            return bool(self.header["sform_code"] or self.header["qform_code"])
        return isinstance(self.header, nibabel.freesurfer.mghformat.MGHHeader)

    @property
    def in_scanner_space(self) -> bool:
        """Whether the header says that nothing has aligned the image."""
        if not isinstance(self.header, nibabel.Nifti1Header):
            return False
        return int(self.header["sform_code"] or self.header["qform_code"]) == 1

    @property
    def seconds_per_volume(self) -> float | None:
        """The header's time step, taken as seconds where it gives no unit."""
        if not isinstance(self.header, nibabel.Nifti1Header) or self.count == 1:
            return None
        unit = nibabel.nifti1.unit_codes.label.get(int(self.header["xyzt_units"]) & 0x38)
        return float(f"{self.header['pixdim'][4] * SECONDS.get(str(unit), 1.0):.6g}")

    def grid(self) -> Image:
        """The voxel grid, with no values."""
        return Image(np.broadcast_to(np.float32(0), self.shape), self.affine)

    def volumes(self, dtype: type = np.float32) -> Iterator[np.ndarray]:
        """Each volume in turn, scaled. The checksum is tested after the last."""
        stored = self._stored
        size = math.prod(self.shape) * stored.dtype.itemsize
        opener = igzip.open if self._gzipped else open
        with rejecting_damage(self.path.name), opener(self._voxel_file, "rb") as stream:
            stream.seek(stored.offset)
            for _ in range(self.count):
                raw = np.empty(self.shape[::-1], stored.dtype)
                if stream.readinto(raw.reshape(-1).view(np.uint8).data) < size:
                    raise EOFError("it ends before its last voxel")
                volume: np.ndarray = raw.T.astype(dtype, copy=False)
                if (stored.slope, stored.inter) != (1, 0):
                    volume *= stored.slope
                    volume += stored.inter
                yield volume
            while stream.read(1 << 20):
                pass

    def _check(self, sizes: list[int]) -> None:
        name = self.path.name
        if self._stored.dtype.kind not in "iuf":
            raise ScanRejected(f"{name} holds {self._stored.dtype} voxels, not real numbers")
        if not np.isfinite(self.affine).all() or not _spans_space(self.affine):
            raise ScanRejected(f"{name} has no usable voxel size or orientation in its header")
        room = self._voxel_file.stat().st_size * (GREATEST_DEFLATE_RATIO if self._gzipped else 1)
        if min(sizes) < 1 or math.prod(sizes) * self._stored.dtype.itemsize > room:
            raise ScanRejected(
                f"{name} is truncated or corrupt: it is smaller than its header says"
            )


def _spans_space(affine: np.ndarray) -> bool:
    """Whether its voxels measure from a nanometre to a metre in every direction."""
    sizes = np.linalg.svd(affine[:3, :3], compute_uv=False)
    return sizes.min() > 1e-6 and sizes.max() < 1e3


def read_series(path: Path | str, dtype: type = np.float32) -> Image:
    """An image with four axes, each volume contiguous. `dtype` is float32 or float64."""
    file = ImageFile(path)
    data: np.ndarray = np.empty((*file.shape, file.count), dtype, order="F")
    for index, volume in enumerate(file.volumes(dtype)):
        data[..., index] = volume
    return Image(data, file.affine)


def read_volume(path: Path | str, dtype: type = np.float32) -> Image:
    """An image with three axes; further axes of length one are dropped."""
    file = ImageFile(path)
    if file.count > 1:
        raise ScanRejected(f"{file.path.name} holds {file.count} volumes where one is expected")
    (volume,) = file.volumes(dtype)
    return Image(volume, file.affine)


def read_labels(path: Path | str) -> Image:
    """A volume of whole numbers, as int32, with 0 where it is not finite."""
    image = read_volume(path, np.float64).finite()
    labels = np.rint(image.data)
    if np.abs(image.data - labels).max() > 0.01:
        raise ScanRejected(f"{Path(path).name} holds fractions where whole labels are expected")
    if np.abs(labels).max() >= 2**31:
        raise ScanRejected(f"{Path(path).name} holds numbers too large to be labels")
    return image.like(labels.astype(np.int32))


def read_mask(path: Path | str) -> Image:
    """True where a volume is above zero."""
    image = read_volume(path)
    return image.like(image.data > 0)


def write_image(image: Image, path: Path | str, seconds_per_volume: float = 1.0) -> None:
    encode = gzipped_nifti if Path(path).suffix == ".gz" else _nifti
    Path(path).write_bytes(encode(image, seconds_per_volume))


def gzipped_nifti(image: Image, seconds_per_volume: float = 1.0) -> bytes:
    """The same image gives the same bytes: the gzip header holds no name or time."""
    return igzip.compress(_nifti(image, seconds_per_volume), 1, mtime=0)


def _nifti(image: Image, seconds_per_volume: float) -> bytes:
    data = image.data.astype(np.uint8) if image.data.dtype == bool else image.data
    nifti = nibabel.Nifti1Image(data, image.affine, dtype=data.dtype)
    nifti.set_qform(image.affine, code="aligned")
    nifti.header.set_xyzt_units("mm", "sec")
    nifti.header["pixdim"][4] = seconds_per_volume
    return nifti.to_bytes()
