"""Fibre orientation distributions by constrained spherical deconvolution.

One shell follows Tournier et al. 2007 (doi:10.1016/j.neuroimage.2007.02.016). Several shells add
grey matter and fluid as isotropic tissues (Jeurissen et al. 2014,
doi:10.1016/j.neuroimage.2014.07.061). Bases, spheres and the convolution are DIPY's. Its loop over
voxels is compiled here: negative amplitudes are penalised until their set stops changing.
"""

from dataclasses import dataclass

import numpy as np
from dipy.core.sphere import Sphere
from dipy.data import default_sphere, small_sphere
from dipy.reconst.shm import order_from_ncoef, real_sh_descoteaux, sph_harm_ind_list
from numba import prange
from scipy.special import eval_legendre

from scan2marker.dwi.tensor import Tensors
from scan2marker.io.gradients import shells_of
from scan2marker.solvers.compiled import compiled

MOST_PEAKS = 3
LOWEST_PEAK = 0.25
"""As a share of the voxel's highest."""
CHUNK = 2048


@dataclass(frozen=True)
class Deconvolution:
    design: np.ndarray
    """Volumes by unknowns: the distribution's harmonics, then each isotropic tissue."""
    constraints: np.ndarray
    """Amplitudes that may not be negative, scaled by the strength of the penalty."""
    harmonics: int
    threshold: float
    """Amplitudes below this share of the mean amplitude count as negative."""

    def fit(self, attenuation: np.ndarray) -> np.ndarray:
        """Voxels by harmonics, in the basis of `harmonics_at`."""
        normal = self.design.T @ self.design
        normal += 1e-8 * normal[0, 0] * np.eye(len(normal))
        smooth = np.r_[: min(15, self.harmonics), self.harmonics : len(normal)]
        start = np.zeros_like(self.design)
        start[:, smooth] = np.linalg.pinv(self.design[:, smooth], rcond=1e-3).T
        found = attenuation @ start
        _constrain(found, attenuation @ self.design, normal, self.constraints, self.threshold)
        return found[:, : self.harmonics]


def harmonics_at(sphere: Sphere, order: int) -> np.ndarray:
    return real_sh_descoteaux(order, sphere.theta, sphere.phi, legacy=False)[0]


def amplitudes(fods: np.ndarray, sphere: Sphere) -> np.ndarray:
    return fods @ harmonics_at(sphere, order_from_ncoef(fods.shape[1])).T


def estimate_deconvolution(
    attenuation: np.ndarray, bvals: np.ndarray, vectors: np.ndarray, tensors: Tensors
) -> Deconvolution:
    """With each tissue's response taken from the scan itself."""
    shells, weighted = shells_of(bvals), bvals > 0
    order = 8 if weighted.sum() >= 45 else 6 if weighted.sum() >= 15 else 4
    degrees = sph_harm_ind_list(order)[1]
    fibres = tensors.single_fibres()
    # By the Funk-Hecke theorem, convolving scales each degree by the response's Legendre term.
    scales = np.zeros((len(bvals), len(degrees)))
    scales[~weighted, 0] = 4 * np.pi
    for shell in range(1, shells.max() + 1):
        volumes = shells == shell
        cosines = tensors.direction[fibres] @ vectors[volumes].T
        terms = fibre_response(attenuation[fibres][:, volumes], cosines, order)
        scales[volumes] = 4 * np.pi * terms[degrees // 2] / (2 * degrees + 1)
    directions = Sphere(xyz=np.where(weighted[:, None], vectors, [0, 0, 1]))
    design = harmonics_at(directions, order) * scales
    constraints = harmonics_at(small_sphere, order)
    strength = len(degrees) * scales[weighted, 0].mean() / np.sqrt(362 * len(constraints))
    if shells.max() == 1:
        return Deconvolution(design * weighted[:, None], strength * constraints, len(degrees), 0.1)

    tissues = _isotropic_responses(attenuation, shells, tensors)
    bounds = np.zeros((len(constraints) + len(tissues), len(degrees) + len(tissues)))
    bounds[: len(constraints), : len(degrees)] = strength * constraints
    bounds[len(constraints) :, len(degrees) :] = 100 * np.eye(len(tissues))
    return Deconvolution(np.column_stack([design, *tissues]), bounds, len(degrees), 0.0)


def fibre_response(signal: np.ndarray, cosines: np.ndarray, order: int) -> np.ndarray:
    """One bundle's signal as even Legendre terms of the cosine between bundle and gradient."""
    legendre = eval_legendre(np.arange(0, order + 1, 2), cosines.reshape(-1, 1))
    return np.linalg.lstsq(legendre, signal.ravel(), rcond=1e-3)[0]


def _isotropic_responses(
    attenuation: np.ndarray, shells: np.ndarray, tensors: Tensors
) -> list[np.ndarray]:
    """Grey matter and fluid, if the scan has them, told apart by diffusivity against a bundle's."""
    isotropic = tensors.fa < 0.25 * tensors.single_fibre_fa()
    relative = tensors.md / np.median(tensors.md[tensors.single_fibres()])
    responses = []
    for voxels in isotropic & (relative < 1.6), isotropic & (relative > 3):
        if voxels.sum() >= 10:
            means = np.bincount(shells, attenuation[voxels].mean(axis=0)) / np.bincount(shells)
            responses.append(means[shells])
    return responses


def find_peaks(fods: np.ndarray) -> np.ndarray:
    """Voxels by MOST_PEAKS by 3: unit vectors, the highest first, then zeros.

    Each is the top of a paraboloid through the nearest vertices. The vertex alone can be 5° off,
    and at b = 1000 the sticks then take over a fifth of the zeppelin's signal.
    """
    vertices = default_sphere.vertices
    cosines = vertices @ vertices.T
    around = np.argsort(-np.abs(cosines), axis=1, kind="stable")[:, :9]
    tangents = np.linalg.svd(vertices[:, None])[2][:, 1:]
    nearby = vertices[around] / np.take_along_axis(cosines, around, axis=1)[..., None]
    u, v = np.einsum("vtx,vnx->tvn", tangents, nearby)
    paraboloids = np.linalg.pinv(np.stack([u, v, u * u / 2, u * v, v * v / 2, u**0], axis=2))[:, :5]

    basis = amplitudes(np.eye(fods.shape[1]), default_sphere).astype(np.float32)
    peaks = np.zeros((len(fods), MOST_PEAKS, 3), np.float32)
    for first in range(0, len(fods), CHUNK):
        heights = fods[first : first + CHUNK].astype(np.float32) @ basis
        maxima = _highest_maxima(heights, around)
        voxel, rank = np.nonzero(maxima >= 0)
        vertex = maxima[voxel, rank]
        logs = np.log(np.maximum(heights[voxel[:, None], around[vertex]], 1e-6))
        du, dv, uu, uv, vv = np.einsum("pcn,pn->cp", paraboloids[vertex], logs)
        steps = np.array([uv * dv - vv * du, uv * du - uu * dv]) / np.maximum(uu * vv - uv**2, 1e-9)
        tops = vertices[vertex] + np.einsum(
            "tp,ptx->px", np.clip(steps, -0.1, 0.1), tangents[vertex]
        )
        peaks[first + voxel, rank] = tops / np.linalg.norm(tops, axis=1, keepdims=True)
    return peaks


@compiled
def _highest_maxima(heights: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    found = np.full((len(heights), MOST_PEAKS), -1)
    for voxel, height in enumerate(heights):
        floor = 0.0
        for value in height:
            floor = max(floor, LOWEST_PEAK * value)
        for vertex in range(len(height)):
            if height[vertex] <= floor:
                continue
            for neighbour in range(neighbours.shape[1]):
                if height[neighbours[vertex, neighbour]] > height[vertex]:
                    break
            else:
                held = vertex
                for rank in range(MOST_PEAKS):
                    if held >= 0 and (
                        found[voxel, rank] < 0 or height[held] > height[found[voxel, rank]]
                    ):
                        found[voxel, rank], held = held, found[voxel, rank]
    return found


@compiled(parallel=True)
def _constrain(
    found: np.ndarray,
    projected: np.ndarray,
    normal: np.ndarray,
    constraints: np.ndarray,
    threshold: float,
) -> None:
    for chunk in prange(-(-len(found) // CHUNK)):
        rows = slice(chunk * CHUNK, (chunk + 1) * CHUNK)
        _constrain_chunk(found[rows], projected[rows], normal, constraints, threshold)


@compiled(fastmath=True)
def _constrain_chunk(
    found: np.ndarray,
    projected: np.ndarray,
    normal: np.ndarray,
    constraints: np.ndarray,
    threshold: float,
) -> None:
    """`found` holds each voxel's first guess, and then its answer."""
    count, size = constraints.shape
    columns = constraints.T.copy()
    outers = np.empty((count, size * (size + 1) // 2))
    system, factor = np.empty(outers.shape[1]), np.empty(outers.shape[1])
    at = 0
    for i in range(size):
        for j in range(i + 1):
            system[at] = normal[i, j]
            for row in range(count):
                outers[row, at] = constraints[row, i] * constraints[row, j]
            at += 1
    # Neighbouring voxels share most penalties, so the system is only ever updated.
    penalised, heights = np.zeros(count, np.bool_), np.empty(count)
    for voxel in range(len(found)):
        answer = found[voxel]
        floor = threshold * constraints[0, 0] * answer[0]
        for iteration in range(50):
            heights[:] = 0
            for i in range(size):
                value, column = answer[i], columns[i]
                for row in range(count):
                    heights[row] += value * column[row]
            changed = iteration == 0
            for row in range(count):
                if (heights[row] < floor) != penalised[row]:
                    sign, outer = -1.0 if penalised[row] else 1.0, outers[row]
                    for at in range(len(system)):
                        system[at] += sign * outer[at]
                    penalised[row], changed = not penalised[row], True
            if not changed:
                break
            _solve_packed(system, projected[voxel], factor, answer)


@compiled(fastmath=True)
def _solve_packed(
    system: np.ndarray, target: np.ndarray, factor: np.ndarray, answer: np.ndarray
) -> None:
    """Cholesky's method on a lower triangle stored by rows. The factor's diagonal is inverted."""
    size = len(target)
    for i in range(size):
        row = np.uint64(i * (i + 1) // 2)
        for j in range(i + 1):
            other, total = np.uint64(j * (j + 1) // 2), system[row + np.uint64(j)]
            for k in range(np.uint64(j)):
                total -= factor[row + k] * factor[other + k]
            last = other + np.uint64(j)
            factor[row + np.uint64(j)] = total * factor[last] if j < i else 1 / np.sqrt(total)
        total = target[i]
        for k in range(np.uint64(i)):
            total -= factor[row + k] * answer[k]
        answer[i] = total * factor[row + np.uint64(i)]
    for i in range(size - 1, -1, -1):
        row = np.uint64(i * (i + 1) // 2)
        answer[i] *= factor[row + np.uint64(i)]
        value = answer[i]
        for k in range(np.uint64(i)):
            answer[k] -= value * factor[row + k]
