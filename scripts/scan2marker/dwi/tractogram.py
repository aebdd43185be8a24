"""Streamlines as two flat arrays, and their files."""

from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO
from zipfile import ZipFile

import numpy as np
from nibabel import streamlines

from scan2marker.errors import ScanRejected
from scan2marker.io.damage import rejecting_damage
from scan2marker.solvers.compiled import compiled


@dataclass(frozen=True)
class Tractogram:
    points: np.ndarray
    """float32, in world millimetres (RAS+)."""
    offsets: np.ndarray
    """Streamline i is `points[offsets[i]:offsets[i + 1]]`, and has at least one point."""

    @classmethod
    def from_lines(cls, lines: list[np.ndarray]) -> "Tractogram":
        points = np.concatenate([np.empty((0, 3)), *lines], dtype=np.float32)
        return cls(points, np.cumsum([0, *map(len, lines)], dtype=np.int64))

    @classmethod
    def joined(cls, parts: list["Tractogram"]) -> "Tractogram":
        counts = np.concatenate([[0], *(np.diff(part.offsets) for part in parts)])
        return cls(np.concatenate([part.points for part in parts]), np.cumsum(counts))

    def subset(self, chosen: np.ndarray) -> "Tractogram":
        counts = np.diff(self.offsets)
        return Tractogram(
            self.points[np.repeat(chosen, counts)], np.cumsum(np.r_[0, counts[chosen]])
        )

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def lines(self, every: int = 1) -> list[np.ndarray]:
        bounds = zip(self.offsets[:-1:every], self.offsets[1::every], strict=True)
        return [self.points[start:stop] for start, stop in bounds]

    def ends(self) -> np.ndarray:
        """Streamlines by 2 by 3."""
        return self.points[np.column_stack([self.offsets[:-1], self.offsets[1:] - 1])]

    def smoothed(self, passes: int) -> "Tractogram":
        """Each pass moves every point but the ends halfway to the middle of its neighbours."""
        points, pull = self.points.copy(), np.full((len(self.points), 1), 0.25, np.float32)
        pull[self.offsets[:-1]] = pull[self.offsets[1:] - 1] = 0
        for _ in range(passes):
            points[1:-1] += pull[1:-1] * np.diff(points, 2, axis=0)
        return Tractogram(points, self.offsets)

    def lengths(self) -> np.ndarray:
        return _lengths(self.points, self.offsets)


def read_tractogram(path: Path) -> Tractogram:
    """A .tck, .trk or .trx file."""
    with rejecting_damage(path.name):
        tractogram = _read_trx(path) if path.suffix.lower() == ".trx" else _read_tck_or_trk(path)
    if not tractogram.points.size:
        raise ScanRejected(f"{path.name} holds no streamline")
    if not max(tractogram.points.max(), -tractogram.points.min()) < 1e4:
        raise ScanRejected(f"{path.name} has points that are not numbers, or lie over 10 m away")
    return Tractogram(tractogram.points, np.unique(tractogram.offsets))


def write_tck(tractogram: Tractogram, target: Path | BinaryIO) -> None:
    lines = streamlines.Tractogram(tractogram.lines(), affine_to_rasmm=np.eye(4))
    streamlines.TckFile(lines).save(target)


def _read_tck_or_trk(path: Path) -> Tractogram:
    file = streamlines.load(path)
    if isinstance(file, streamlines.TrkFile):
        # It has no mark at its end, and nibabel puts the number that it found in the header.
        promised = streamlines.load(path, lazy_load=True).header["nb_streamlines"]
        if file.header["nb_streamlines"] < promised:
            raise EOFError(f"it ends before the last of its {promised} streamlines")
    offsets = np.cumsum([0, *map(len, file.streamlines)])
    return Tractogram(file.streamlines.get_data().astype(np.float32, copy=False), offsets)


def _read_trx(path: Path) -> Tractogram:
    """A zip of plain arrays, each named for its type. Reading it so leaves the file untouched."""
    with ZipFile(path) as archive:
        arrays = {
            name.split(".")[0]: np.frombuffer(archive.read(name), name.split(".")[-1])
            for name in archive.namelist()
            if name.startswith(("positions.", "offsets."))
        }
    points = arrays["positions"].reshape(-1, 3).astype(np.float32)
    offsets = np.append(arrays["offsets"].astype(np.int64), len(points))
    if offsets[0] != 0 or (np.diff(offsets) < 0).any():
        raise ValueError("its offsets do not match its points")
    return Tractogram(points, offsets)


@compiled
def _lengths(points: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    lengths = np.zeros(len(offsets) - 1)
    for line in range(len(lengths)):
        for point in range(offsets[line] + 1, offsets[line + 1]):
            squared = 0.0
            for axis in range(3):
                squared += (points[point, axis] - points[point - 1, axis]) ** 2
            lengths[line] += np.sqrt(squared)
    return lengths
