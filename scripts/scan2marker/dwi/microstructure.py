"""Streamline weights from the stick-zeppelin-ball model (COMMIT; Daducci et al. 2015).

With the signal divided by the mean b = 0 image, in a voxel of volume V and for a gradient (b, g),

    S = Σ_streamlines x Σ_segments (length / V) exp(−b d∥ (g·u)²)
      + Σ_peaks z exp(−b (d⊥ + (d∥ − d⊥)(g·u)²)) + Σ_balls c exp(−b d)

is fitted by least squares with x, z, c ≥ 0. A weight x is a cross-section in mm².
doi:10.1109/TMI.2014.2352414

z and c belong to one voxel each, so they are solved exactly there. What remains is a smooth convex
function of x alone, minimised by accelerated projected gradients (Beck and Teboulle 2009).
"""

from dataclasses import dataclass

import numpy as np

from scan2marker.dwi.misfit import Model, misfit
from scan2marker.dwi.segments import Segments, orientations
from scan2marker.solvers.compiled import compiled
from scan2marker.solvers.lanes import padded

PARALLEL, PERPENDICULAR = 1.7e-3, 0.51e-3
BALLS = (1.7e-3, 3.0e-3)
# The share of the responses' energy that may be lost by fitting in their principal components.
NEGLIGIBLE = 1e-5
FIRST_BOOST = 16.0


@dataclass(frozen=True)
class Fit:
    weights: np.ndarray
    """Of each streamline, in mm²."""
    errors: np.ndarray
    """For each crossed voxel, the root mean square residual over that of the signal."""
    objective: float
    """Half the sum of squared residuals."""
    iterations: int


def fit_weights(
    segments: Segments,
    signal: np.ndarray,
    peaks: np.ndarray,
    bvals: np.ndarray,
    vectors: np.ndarray,
    voxel_volume: float,
    tolerance: float = 1e-4,
    max_iterations: int = 500,
) -> Fit:
    """`signal` and `peaks` (unit vectors, or zeros) have a row for each voxel of the mask.

    Stops when an iteration lowers the objective by less than `tolerance` of it.
    """
    atoms, basis = _responses(bvals, vectors)
    signal = signal[segments.voxels].astype(np.float32, copy=False)
    projected = signal @ basis
    energy = np.einsum("ij,ij->i", signal, signal, dtype=float)
    # The part of the signal that no response can explain adds a constant to the objective.
    beyond = np.maximum(energy - np.einsum("ij,ij->i", projected, projected, dtype=float), 0)

    model = Model.build(segments, projected, atoms, peaks, len(BALLS))
    weights, iterations = _minimise(model, beyond.sum() / 2, tolerance, max_iterations)
    squares = model.squares + beyond
    errors = np.sqrt(squares / np.maximum(energy, 1e-12))
    return Fit(weights * (voxel_volume / segments.unit), errors, squares.sum() / 2, iterations)


def _responses(bvals: np.ndarray, vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A row for the stick of each orientation, then each zeppelin, then each ball; and their basis.

    The basis is the responses' principal components, so that cost hardly grows with the volumes.
    """
    scaled, bvals = (vectors.T * np.sqrt(bvals)).astype(np.float32), bvals.astype(np.float32)

    def cylinders(directions: np.ndarray, across: float) -> np.ndarray:
        return np.exp(-across * bvals - (PARALLEL - across) * (directions @ scaled) ** 2)

    every, balls = orientations().astype(np.float32), np.exp(-np.outer(BALLS, bvals))
    some = np.vstack([cylinders(every[::97], across) for across in (0, PERPENDICULAR)], dtype=float)
    energies, components = np.linalg.eigh(some.T @ some / len(some) + balls.T @ balls)
    needed = np.count_nonzero(np.cumsum(energies) > NEGLIGIBLE * np.sum(some**2) / len(some))
    width = padded(int(needed))
    kept = components[:, ::-1][:, :width]
    basis = np.pad(kept, ((0, 0), (0, width - kept.shape[1]))).astype(np.float32)
    rows = [cylinders(every, across) @ basis for across in (0, PERPENDICULAR)]
    return np.vstack([*rows, balls @ basis], dtype=np.float32), basis


def _minimise(
    model: Model, constant: float, tolerance: float, max_iterations: int
) -> tuple[np.ndarray, int]:
    count = model.gradients.shape[1]
    # AᵀA·1 bounds the curvature along each weight, and gives sparse and dense bundles equal steps.
    bound = np.zeros(count, np.float32)
    misfit(model.sticks_alone(), np.ones(count, np.float32), bound)
    steps = np.divide(1, bound, out=np.zeros_like(bound), where=bound > 0)

    weights, ahead, gradient = np.zeros((3, count), np.float32)
    boost, run = FIRST_BOOST, 0
    history = [misfit(model, ahead, gradient) + constant]
    for iteration in range(1, max_iterations + 1):
        slope, distance = _advance(weights, ahead, gradient, steps, boost, run / (run + 3))
        history.append(misfit(model, ahead, gradient) + constant)
        run += 1
        # Zeppelins and balls absorb most of any change, so steps far above the bound are usually
        # safe. They shrink whenever the curvature just met says otherwise.
        rise = history[-1] - history[-2]
        if rise - slope > distance / (2 * boost) + 1e-6 * history[-2] and boost > 1:
            boost = max(boost / 2, 1.0)
        if rise > 0:
            run = 0
        if iteration > 5 and np.ptp(history[-6:]) <= 5 * tolerance * history[-1]:
            break
    misfit(model, weights, gradient)
    return weights.astype(float), iteration


@compiled
def _advance(
    weights: np.ndarray,
    ahead: np.ndarray,
    gradient: np.ndarray,
    steps: np.ndarray,
    boost: float,
    momentum: float,
) -> tuple[float, float]:
    """One step, in place. Gives the linear and the quadratic term of the bound on its effect."""
    slope = distance = 0.0
    for i in range(len(weights)):
        weight = max(ahead[i] - boost * steps[i] * gradient[i], 0.0)
        move = weight + momentum * (weight - weights[i]) - ahead[i]
        weights[i] = weight
        ahead[i] += move
        if steps[i]:
            slope += gradient[i] * move
            distance += move * move / steps[i]
    return slope, distance
