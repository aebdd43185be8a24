"""An array with its place in the world, in RAS millimetres."""

from dataclasses import dataclass

import numpy as np
from nibabel import affines, orientations

from scan2marker.images.boxes import bounds, corner, widened


@dataclass(frozen=True)
class Image:
    data: np.ndarray
    """Three spatial axes, and for a series a fourth, as nibabel orders them."""
    affine: np.ndarray
    """From voxel indices to world coordinates."""

    @property
    def shape(self) -> tuple[int, ...]:
        """The three spatial sizes."""
        return self.data.shape[:3]

    @property
    def spacing(self) -> np.ndarray:
        return affines.voxel_sizes(self.affine)

    def like(self, data: np.ndarray) -> "Image":
        """Other values on the same grid."""
        return Image(data, self.affine)

    def finite(self) -> "Image":
        """With 0 for NaN and infinity."""
        return self.like(np.nan_to_num(self.data, posinf=0, neginf=0))

    def points(self, mask: np.ndarray | None = None) -> np.ndarray:
        """World coordinates, a row a voxel, in the order of `data[mask]` or `data.ravel()`."""
        voxels = np.indices(self.shape).reshape(3, -1).T if mask is None else np.argwhere(mask)
        return affines.apply_affine(self.affine, voxels)

    def same_grid(self, other: "Image") -> bool:
        return self.shape == other.shape and np.allclose(self.affine, other.affine, atol=1e-3)

    def canonical(self) -> "Image":
        """A view whose axes run nearest to right, front and top, however the file stored them."""
        turn = orientations.io_orientation(self.affine)
        affine = self.affine @ orientations.inv_ornt_aff(turn, self.shape)
        return Image(orientations.apply_orientation(self.data, turn), affine)

    def cropped(self, mask: np.ndarray, margin_mm: float = 0) -> "Image":
        """A view of the box round a mask that is not empty."""
        box = widened(bounds(mask), np.ceil(margin_mm / self.spacing).astype(int))
        return Image(self.data[box], self.affine @ translation(corner(box)))


def translation(offset: np.ndarray) -> np.ndarray:
    return affines.from_matvec(np.eye(3), offset)
