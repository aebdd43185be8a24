"""Rigid motion between volumes of one grid and one contrast, in milliseconds.

Minimises Σ (moving(T·x) − gain·reference(x) − offset)² over the rigid T (Friston 1995,
doi:10.1002/hbm.460030303) by inverse-compositional Gauss-Newton steps (Baker and Matthews 2004,
doi:10.1023/B:VISI.0000011205.11775.fd), whose design matrix depends on the reference alone.
"""

from functools import lru_cache

import numpy as np
from nibabel.affines import apply_affine, from_matvec
from scipy.spatial.transform import Rotation

from scan2marker.errors import ScanRejected
from scan2marker.images.image import Image, translation
from scan2marker.images.kernels import blur, interpolate, spline_coefficients

SAMPLES = 8000
MOST_STEPS = 60
SETTLED_MM = 0.003
HEAD_RADIUS_MM = 50


def rigid_matrix(parameters: np.ndarray, centre: np.ndarray) -> np.ndarray:
    """From three shifts in mm and three rotations about `centre`, in radians round x, y and z."""
    rotation = Rotation.from_euler("xyz", parameters[3:]).as_matrix()
    return from_matvec(rotation, centre + parameters[:3] - rotation @ centre)


def rigid_parameters(matrix: np.ndarray, centre: np.ndarray) -> np.ndarray:
    """The inverse of `rigid_matrix`."""
    shift = matrix[:3, :3] @ centre + matrix[:3, 3] - centre
    return np.concatenate([shift, Rotation.from_matrix(matrix[:3, :3]).as_euler("xyz")])


class RigidAligner:
    """Prepared once for a finite reference volume; `mask` says which of its voxels count."""

    def __init__(self, reference: Image, mask: np.ndarray | None = None) -> None:
        self._affine = reference.affine
        self._inverse = np.linalg.inv(reference.affine)
        # Blurred voxels serve as spline coefficients: the spline's own blur adds to the filter's.
        self._sigma = 0.6 * reference.spacing.max() / reference.spacing
        blurred = blur(reference.data, self._sigma)
        self._voxels = _informative_voxels(blurred, mask)

        def shifted(shift: np.ndarray) -> np.ndarray:
            return interpolate(blurred, translation(shift), self._voxels)[0].astype(np.float64)

        self._values = shifted(np.zeros(3))
        slopes = np.column_stack([(shifted(h) - shifted(-h)) / 0.1 for h in 0.05 * np.eye(3)])
        gradient = slopes @ self._inverse[:3, :3]
        points = apply_affine(self._affine, self._voxels)
        self.centre: np.ndarray = points.mean(axis=0)
        turning = np.cross(points - self.centre, gradient)
        design = np.column_stack([gradient, turning, self._values, np.ones(len(points))])
        self._solver = np.linalg.solve(design.T @ design + 1e-12 * np.eye(8), design.T)

    def estimate(self, volume: np.ndarray, start: np.ndarray | None = None) -> np.ndarray:
        """The world matrix that takes a point of the reference to the same tissue in `volume`."""
        matrix = np.eye(4) if start is None else start
        blurred = blur(volume, self._sigma)
        gain = offset = 0.0
        for count in range(MOST_STEPS):
            values, depth = interpolate(
                blurred, self._inverse @ matrix @ self._affine, self._voxels
            )
            if count == 0:
                gain = float(values.mean() / self._values.mean())
            if not gain > 1e-12:  # a blank volume shows no motion
                return np.eye(4) if start is None else start
            # The outermost slices blur with their own mirror image, so they fade out of the cost.
            residual = (values - gain * self._values - offset) * np.clip(depth - 1, 0, 1)
            step = self._solver @ residual
            motion = step[:6] / gain
            gain, offset = gain + step[6], offset + step[7]
            matrix = matrix @ np.linalg.inv(rigid_matrix(motion, self.centre))
            if np.abs(motion[:3]).sum() + HEAD_RADIUS_MM * np.abs(motion[3:]).sum() < SETTLED_MM:
                break
        return matrix


def undo_motion(volume: Image, matrix: np.ndarray, voxels: np.ndarray | None = None) -> np.ndarray:
    """The volume back in the reference's place, by cubic splines; or only the given voxels of it.

    Tissue that left the field of view takes the value at its edge.
    """
    to_voxels = np.linalg.inv(volume.affine) @ matrix @ volume.affine
    coefficients = spline_coefficients(volume.data)
    if voxels is not None:
        return interpolate(coefficients, to_voxels, voxels)[0]
    every = every_voxel(volume.shape)
    return interpolate(coefficients, to_voxels, every)[0].reshape(volume.shape, order="F")


@lru_cache(maxsize=1)
def every_voxel(shape: tuple[int, ...]) -> np.ndarray:
    """The indices of a volume's voxels, a row each, in the file's order."""
    return np.asfortranarray(np.indices(shape[::-1], np.float32).reshape(3, -1)[::-1].T)


def _informative_voxels(blurred: np.ndarray, mask: np.ndarray | None) -> np.ndarray:
    """An even share of the voxels whose gradient is above the mean, away from the faces."""
    allowed = np.zeros(blurred.shape, bool)
    allowed[2:-2, 2:-2, 2:-2] = True
    if mask is not None:
        allowed &= mask
    if allowed.any():
        steepness = np.sqrt(sum(slope**2 for slope in np.gradient(blurred)))
        allowed &= steepness > steepness[allowed].mean()
    voxels = np.argwhere(allowed.T)[:, ::-1]
    if len(voxels) < 50:
        raise ScanRejected("the image is too small or too flat to estimate motion from")
    chosen = np.linspace(0, len(voxels) - 1, min(SAMPLES, len(voxels))).astype(int)
    return np.asfortranarray(voxels[chosen], np.float32)
