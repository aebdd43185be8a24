"""Head motion and eddy currents, estimated for each volume.

A volume has a rigid motion, then two shears and a stretch along the phase-encoding axis
(Jezzard et al. 1998). Within a shell, volumes differ from their mean by misalignment and by
anisotropy. Anisotropy is smooth over gradient directions (Andersson and Sotiropoulos 2016), so
the differences are split into bands of spherical harmonics, and in each band a voxel counts by the
inverse of its variance. Each shell's mean is then aligned with b = 0 through a fitted curve between
their intensities.
"""

from dataclasses import dataclass, replace

import numpy as np
from nibabel.affines import from_matvec
from scipy import linalg, ndimage

from scan2marker.dwi.mask import flattened
from scan2marker.dwi.series import Series
from scan2marker.images.image import Image
from scan2marker.images.kernels import blur, interpolate, spline_coefficients
from scan2marker.images.rigid import HEAD_RADIUS_MM, every_voxel, rigid_matrix
from scan2marker.io.gradients import shells_of

SAMPLES = 10_000
FEWEST_SLICES = 8
BLURS_MM = (4.0, 1.0)
DETAIL_MM = 8.0
MOST_STEPS = 12
LEAST_EXPLAINED = 0.25
SETTLED_MM = 0.02
# What each parameter moves a point of the cortex by: three shifts, three turns, three eddy terms.
REACH_MM = np.array([1, 1, 1, *[HEAD_RADIUS_MM] * 6])
# A weak pull to zero, which decides what the image cannot, such as the turn of a cylinder.
PRIOR_MM = np.array([*[3.0] * 6, *[0.7] * 3])
# Neighbouring samples of a blurred image are far from independent.
SAMPLES_PER_OBSERVATION = 20


@dataclass(frozen=True)
class Motion:
    parameters: np.ndarray
    """For each volume: shifts in mm and turns in radians along the voxel axes, and eddy terms."""
    to_mm: np.ndarray
    """From voxel indices to millimetres from the brain's centre."""
    phase_axis: int

    def matrix(self, parameters: np.ndarray) -> np.ndarray:
        """From a voxel of the first b = 0 volume to the same tissue in a volume."""
        eddy = np.eye(4)
        eddy[self.phase_axis, :3] += parameters[6:]
        rigid = rigid_matrix(parameters[:6], np.zeros(3))
        return np.linalg.inv(self.to_mm) @ eddy @ rigid @ self.to_mm

    def mean_step_mm(self) -> float:
        """The mean rigid displacement between successive volumes."""
        steps = np.diff(self.parameters * REACH_MM, axis=0)[:, :6]
        return float(np.linalg.norm(steps, axis=1).mean())


def estimate_motion(series: Series, mask: np.ndarray, phase_axis: int) -> Motion:
    """A slab of few slices is taken as still: too much of it would leave the field of view."""
    spacing = series.image.spacing
    to_mm = from_matvec(np.diag(spacing), -spacing * np.argwhere(mask).mean(axis=0))
    motion = Motion(np.zeros((len(series.bvals), 9)), to_mm, phase_axis)
    near = ndimage.binary_dilation(mask, iterations=2)
    voxels = np.argwhere(near.T)[:, ::-1]
    voxels = voxels[((voxels >= 2) & (voxels < np.array(mask.shape) - 2)).all(axis=1)]
    if min(mask.shape) < FEWEST_SLICES or len(voxels) < 500:
        return motion
    rng = np.random.default_rng(0)
    voxels = voxels[np.sort(rng.permutation(len(voxels))[:SAMPLES])]
    # Off the voxel centres, or noise, which interpolation averages, would favour half-voxel shifts.
    voxels = (voxels + rng.uniform(-0.5, 0.5, voxels.shape)).astype(np.float32)

    shells = shells_of(series.bvals)
    for shell in range(shells.max() + 1):
        volumes = np.flatnonzero(shells == shell)
        images, vectors = [series.image.data[..., i] for i in volumes], series.vectors[volumes]
        within = np.zeros((len(volumes), 9))
        for width in BLURS_MM:
            within = _align_within(_Sampler.of(motion, images, voxels, width), within, vectors)
        within = _without_eddy_offset(within, vectors) if shell else within - within[0]

        if shell == 0:
            b0 = _detail(motion, images, within, mask)
        # Detail is measured within the mask, which holds the shell back, so it is measured anew.
        for width in (*BLURS_MM, BLURS_MM[-1]) if shell else ():
            detail = _detail(motion, images, within, mask)
            moving, fixed = (_Sampler.of(motion, [image], voxels, width) for image in (detail, b0))
            within = within + _align_to_b0(moving, fixed.values(np.zeros((1, 9)))[0])
        motion.parameters[volumes] = within
    return motion


def corrected(series: Series, motion: Motion, voxels: np.ndarray, inside: np.ndarray) -> Series:
    """Every volume at `voxels`, one for each voxel of `inside`, and zero elsewhere.

    The gradients turn with the head (Leemans and Jones 2009). Tissue that was outside the field of
    view in over a tenth of the volumes is zero too.
    """
    data, vectors = np.zeros_like(series.image.data), series.vectors.copy()
    voxels, unseen = voxels.astype(np.float32), np.zeros(inside.shape, np.int32)
    for volume, parameters in enumerate(motion.parameters):
        coefficients = spline_coefficients(series.image.data[..., volume])
        values, depth = interpolate(coefficients, motion.matrix(parameters), voxels)
        unseen[inside] += depth < -0.5
        # Stretching spreads the same signal over more voxels.
        data[..., volume][inside] = np.maximum(values, 0) * (1 + parameters[6 + motion.phase_axis])
        vectors[volume] = vectors[volume] @ rigid_matrix(parameters[:6], np.zeros(3))[:3, :3]
    data[unseen > len(vectors) / 10] = 0
    return replace(series, image=series.image.like(data), vectors=vectors)


@dataclass(frozen=True)
class _Sampler:
    """One shell's blurred volumes at the sample points."""

    motion: Motion
    volumes: list[np.ndarray]
    voxels: np.ndarray

    @classmethod
    def of(
        cls, motion: Motion, volumes: list[np.ndarray], voxels: np.ndarray, blur_mm: float
    ) -> "_Sampler":
        sigma = blur_mm / np.diag(motion.to_mm)[:3]
        return cls(motion, [blur(volume, sigma) for volume in volumes], voxels)

    def values(self, parameters: np.ndarray, shift: np.ndarray | float = 0.0) -> np.ndarray:
        pairs = zip(self.volumes, map(self.motion.matrix, parameters), strict=True)
        voxels = self.voxels + np.float32(shift)
        return np.array([interpolate(volume, to, voxels)[0] for volume, to in pairs], float)

    def jacobian(self, parameters: np.ndarray) -> np.ndarray:
        """Of the shell's mean, for each parameter in millimetres of reach."""
        to_mm, axis = self.motion.to_mm, self.motion.phase_axis
        steps = 0.1 * np.linalg.inv(to_mm[:3, :3])
        ahead = [self.values(parameters, step).mean(axis=0) for step in steps]
        slopes = (np.array(ahead) - self.values(parameters).mean(axis=0)).T / 0.1
        points = self.voxels @ to_mm[:3, :3] + to_mm[:3, 3]
        return np.hstack([slopes, np.cross(points, slopes), points * slopes[:, [axis]]]) / REACH_MM


def _bands(vectors: np.ndarray) -> list[np.ndarray]:
    """Orthonormal contrasts between volumes: harmonics of order 2, of order 4, and all the rest."""
    cosines = vectors @ vectors.T
    spanned = np.full((len(vectors), 1), len(vectors) ** -0.5)
    bands = []
    for kernel in cosines**2, cosines**4, np.eye(len(vectors)):
        rest = linalg.null_space(spanned.T)
        strengths, contrasts = np.linalg.eigh(rest.T @ kernel @ rest)
        bands.append(rest @ contrasts[:, strengths > 1e-3])
        spanned = np.hstack([spanned, bands[-1]])
    return [band for band in bands if band.size]


def _align_within(sampler: _Sampler, parameters: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    free = 9 if vectors.any() else 6
    bands, reach = _bands(vectors), parameters * REACH_MM
    values = sampler.values(parameters)

    def spread(values: np.ndarray) -> np.ndarray:
        return np.array([((band.T @ values) ** 2).mean(axis=0) for band in bands])

    for step in range(MOST_STEPS if bands else 0):
        if step % 4 == 0:
            jacobian = sampler.jacobian(reach / REACH_MM)[:, :free]
        mean, variances = values.mean(axis=0), spread(values)
        floors = np.median(variances, axis=1, keepdims=True) + 1e-6 * np.mean(mean**2)
        change = np.zeros_like(reach)
        for band, weights in zip(bands, 1 / (variances + floors), strict=True):
            current = band.T @ reach[:, :free]
            change[:, :free] += band @ _step(
                jacobian, mean[:, None], band.T @ values, weights, current
            )
        # The mean's slopes mislead where anisotropy outweighs all other contrast, as in a phantom.
        # So a step must lower the variance in the last band, which anisotropy reaches least.
        values = sampler.values((reach + change) / REACH_MM)
        if np.log((spread(values) + floors) / (variances + floors))[-1].mean() >= 0:
            break
        reach += change
        if np.abs(change).max() < SETTLED_MM:
            break
    return reach / REACH_MM


def _without_eddy_offset(parameters: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """Eddy terms grow with the gradient from zero, so their intercept is the mean's own."""
    design = np.column_stack([np.ones(len(vectors)), vectors])
    intercept = np.linalg.lstsq(design, parameters[:, 6:], rcond=0.05)[0][0]
    return parameters - np.concatenate([np.zeros(6), intercept])


def _detail(
    motion: Motion, volumes: list[np.ndarray], parameters: np.ndarray, mask: np.ndarray
) -> np.ndarray:
    """The aligned mean without its broad pattern of brightness, which differs between shells."""
    voxels = every_voxel(mask.shape)
    pairs = zip(volumes, map(motion.matrix, parameters), strict=True)
    total = sum(interpolate(volume, matrix, voxels)[0] for volume, matrix in pairs)
    return flattened(Image(np.reshape(total, mask.shape, "F"), motion.to_mm), mask, DETAIL_MM)


def _align_to_b0(sampler: _Sampler, b0: np.ndarray) -> np.ndarray:
    knots = np.unique(np.quantile(b0, np.linspace(0, 1, 12)))
    curve = np.column_stack([np.interp(b0, knots, hat) for hat in np.eye(len(knots))])
    projection, reach = np.linalg.pinv(curve), np.zeros((1, 9))
    for _ in range(2 * MOST_STEPS):
        values, jacobian = sampler.values(reach / REACH_MM)[0], sampler.jacobian(reach / REACH_MM)
        residual = values - curve @ (projection @ values)
        weights = 1 / (residual**2 + 4 * np.median(residual**2) + 1e-6 * np.mean(values**2))
        change = _step(jacobian[:, :6], curve, residual[None], weights, reach[:, :6])
        reach[:, :6] += change
        if np.abs(change).max() < SETTLED_MM / 2:
            break
    # Where b = 0 says little of the shell's detail, the search has only wandered.
    return reach / REACH_MM * (residual.var() < (1 - LEAST_EXPLAINED) * values.var())


def _step(
    jacobian: np.ndarray,
    nuisance: np.ndarray,
    residuals: np.ndarray,
    weights: np.ndarray,
    current: np.ndarray,
) -> np.ndarray:
    """A Gauss-Newton step for each row of `residuals`, with intensity changes fitted alongside."""
    free = jacobian.shape[1]
    design = np.hstack([jacobian, nuisance])
    weighted = design.T * (weights / SAMPLES_PER_OBSERVATION)
    normal, slope = weighted @ design, weighted @ residuals.T
    normal[:free, :free] += np.diag(PRIOR_MM[:free] ** -2)
    slope[:free] += (current / PRIOR_MM[:free] ** 2).T
    scale = np.sqrt(np.diag(normal))[:, None] + 1e-30
    return -(np.linalg.lstsq(normal / scale / scale.T, slope / scale)[0] / scale)[:free].T
