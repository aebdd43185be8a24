"""The microstructure model's objective and gradient, in one pass over the segments.

No matrix is formed. For each voxel the sticks are subtracted from the signal, the voxel's own
zeppelins and balls are fitted to the rest, and the residual is projected back onto the sticks.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import prange

from scan2marker.dwi.segments import PARTS, SIDE, Segments, orientation_number
from scan2marker.solvers.compiled import compiled
from scan2marker.solvers.lanes import WIDTH, aligned_zeros, load, store, total

# Solving a voxel's own compartments takes about as long as this many segments.
VOXEL_COST = 50


class Model(NamedTuple):
    records: np.ndarray
    starts: np.ndarray
    parts: np.ndarray
    """The first voxel of each part of the work."""
    signal: np.ndarray
    """Voxels by components; there is a multiple of WIDTH of those."""
    atoms: np.ndarray
    """Blocks of components, by responses, by WIDTH."""
    own: np.ndarray
    """For each voxel the responses of its balls and zeppelins, then -1."""
    grams: np.ndarray
    """For each voxel the inner products of those."""
    positive: np.ndarray
    """For each voxel, a bit for each of those that was last in use."""
    squares: np.ndarray
    """For each voxel the last squared residual."""
    gradients: np.ndarray
    """Each part's share of the gradient."""

    @classmethod
    def build(
        cls,
        segments: Segments,
        signal: np.ndarray,
        atoms: np.ndarray,
        peaks: np.ndarray,
        balls: int,
    ) -> "Model":
        voxels = len(signal)
        own = _own_atoms(peaks[segments.voxels].astype(np.float32, copy=False), balls)
        cost = segments.starts + VOXEL_COST * np.arange(voxels + 1)
        blocks = aligned_zeros((atoms.shape[1] // WIDTH, len(atoms), WIDTH))
        blocks[:] = atoms.reshape(len(atoms), -1, WIDTH).swapaxes(0, 1)
        return cls(
            segments.records,
            segments.starts,
            np.searchsorted(cost, np.linspace(0, cost[-1], PARTS + 1)),
            signal,
            blocks,
            own,
            _grams(own, atoms),
            np.zeros(voxels, np.int32),
            np.zeros(voxels),
            np.zeros((PARTS, segments.streamlines), np.float32),
        )

    def sticks_alone(self) -> "Model":
        """With no signal and nothing but sticks, whose gradient at x is AᵀAx."""
        return self._replace(signal=np.zeros_like(self.signal), own=np.full_like(self.own, -1))


def misfit(model: Model, weights: np.ndarray, gradient: np.ndarray) -> float:
    """Half the sum of squared residuals at these weights. Fills in `gradient`."""
    _visit_parts(*model, weights, gradient)
    return float(model.squares.sum()) / 2


@compiled
def _own_atoms(peaks: np.ndarray, balls: int) -> np.ndarray:
    own = np.full((len(peaks), balls + peaks.shape[1]), -1, np.int32)
    for voxel in range(len(peaks)):
        for ball in range(balls):
            own[voxel, ball] = 2 * SIDE**2 + ball
        used = balls
        for peak in range(peaks.shape[1]):
            x, y, z = peaks[voxel, peak, 0], peaks[voxel, peak, 1], peaks[voxel, peak, 2]
            if x * x + y * y + z * z > 0:
                own[voxel, used] = SIDE**2 + orientation_number(x, y, z)
                used += 1
    return own


@compiled
def _grams(own: np.ndarray, atoms: np.ndarray) -> np.ndarray:
    grams = np.zeros((len(own), own.shape[1], own.shape[1]))
    for voxel in range(len(own)):
        for i in range(own.shape[1]):
            if own[voxel, i] < 0:
                break
            for j in range(i + 1):
                product = 0.0
                for k in range(atoms.shape[1]):
                    product += np.float64(atoms[own[voxel, i], k]) * atoms[own[voxel, j], k]
                grams[voxel, i, j] = grams[voxel, j, i] = product
            # At a high b both balls have decayed to the same response.
            grams[voxel, i, i] *= 1 + 1e-7
    return grams


@compiled(parallel=True)
def _visit_parts(
    records: np.ndarray,
    starts: np.ndarray,
    parts: np.ndarray,
    signal: np.ndarray,
    atoms: np.ndarray,
    own: np.ndarray,
    grams: np.ndarray,
    positive: np.ndarray,
    squares: np.ndarray,
    gradients: np.ndarray,
    weights: np.ndarray,
    gradient: np.ndarray,
) -> None:
    for part in prange(PARTS):
        _visit(
            parts[part], parts[part + 1], records, starts, signal, atoms, own, grams, positive,
            squares, weights, gradients[part],
        )  # fmt: skip
    for part in prange(PARTS):
        _collect(gradients, gradient, part)


@compiled
def _collect(gradients: np.ndarray, gradient: np.ndarray, part: int) -> None:
    start, stop = len(gradient) * part // PARTS, len(gradient) * (part + 1) // PARTS
    summed = gradient[start:stop]
    summed[:] = 0
    for other in range(PARTS):
        share = gradients[other, start:stop]
        for i in range(len(summed)):
            summed[i] += share[i]
            share[i] = 0


@compiled(inline="always")
def _row(array: np.ndarray, row: int) -> Any:
    return load(array, row * WIDTH, WIDTH)


@compiled
def _visit(
    first: int,
    last: int,
    records: np.ndarray,
    starts: np.ndarray,
    signal: np.ndarray,
    atoms: np.ndarray,
    own: np.ndarray,
    grams: np.ndarray,
    positive: np.ndarray,
    squares: np.ndarray,
    weights: np.ndarray,
    gradient: np.ndarray,
) -> None:
    blocks, responses = atoms.shape[:2]
    residual = np.empty((blocks, WIDTH), np.float32)
    most = own.shape[1]
    products, amounts, system = np.empty(most), np.empty(most), np.empty((most, most + 1))
    for voxel in range(first, last):
        # Unsigned indices spare numba's test for negative ones.
        segments = range(np.uint64(starts[voxel]), np.uint64(starts[voxel + 1]))
        count = 0
        while count < most and own[voxel, count] >= 0:
            products[count] = 0
            count += 1

        for block in range(blocks):
            rest, base = _row(signal, voxel * blocks + block), block * responses
            for index in segments:
                record = records[index]
                amount = weights[record.streamline] * np.float32(record.length)
                rest = rest - amount * _row(atoms, base + record.orientation)
            store(residual, block * WIDTH, rest)
            for i in range(count):
                products[i] += total(rest * _row(atoms, base + own[voxel, i]))

        if count:
            positive[voxel] = _solve(
                grams, voxel, count, positive[voxel], products, system, amounts
            )

        squares[voxel] = 0
        for block in range(blocks):
            rest, base = _row(residual, block), block * responses
            for i in range(count):
                rest = rest - amounts[i] * _row(atoms, base + own[voxel, i])
            squares[voxel] += total(rest * rest)
            for index in segments:
                record = records[index]
                overlap = total(rest * _row(atoms, base + record.orientation))
                gradient[record.streamline] -= overlap * np.float32(record.length)


@compiled(inline="always")
def _solve(
    grams: np.ndarray,
    voxel: int,
    count: int,
    used: int,
    products: np.ndarray,
    system: np.ndarray,
    amounts: np.ndarray,
) -> int:
    """Non-negative least squares by Murty's pivoting, starting from the set `used` last time."""
    for _ in range(1 << count):
        for i in range(count):
            for j in range(count):
                system[i, j] = grams[voxel, i, j]
            system[i, count] = products[i]
        # Gauss-Jordan on the rows in use leaves their amounts, and the other rows' descent slopes.
        for i in range(count):
            if used >> i & 1:
                inverse = 1 / system[i, i]
                for k in range(i + 1, count + 1):
                    system[i, k] *= inverse
                    for j in range(count):
                        if j != i:
                            system[j, k] -= system[j, i] * system[i, k]
        wrong = -1
        for i in range(count):
            value = system[i, count]
            amounts[i] = max(value, 0.0) if used >> i & 1 else 0.0
            if value < 0 if used >> i & 1 else value > 0:
                wrong = i
        if wrong < 0:
            break
        used ^= 1 << wrong
    return used
