"""The active columns of one LASSO path, as a basis that is orthonormal over its training rows.

A vector here is a combination of the active columns: its value on every row, held-out ones too,
followed by its coefficients. One rotation thus keeps both right, and nothing has to be solved.
`train` is 1 on training rows and 0 elsewhere; its length is a multiple of WIDTH.
"""

import numpy as np

from scan2marker.solvers import lanes
from scan2marker.solvers.compiled import compiled
from scan2marker.solvers.lanes import WIDTH, fma, load, store


@compiled
def inner(a: np.ndarray, start: int, b: np.ndarray, train: np.ndarray) -> float:
    """The inner product over training rows of b with the vector at offset `start` of a."""
    total = lanes.full(b, 0, WIDTH)
    for t in range(0, len(train), WIDTH):
        total = fma(load(a, start + t, WIDTH) * load(train, t, WIDTH), load(b, t, WIDTH), total)
    return lanes.total(total)


@compiled
def add_multiple(
    to: np.ndarray, at: int, factor: float, source: np.ndarray, start: int, length: int
) -> None:
    for t in range(0, length, WIDTH):
        store(to, at + t, fma(factor, load(source, start + t, WIDTH), load(to, at + t, WIDTH)))


@compiled
def enter(
    basis: np.ndarray,
    size: int,
    column: np.ndarray,
    sign: float,
    direction: np.ndarray,
    train: np.ndarray,
    least: float,
) -> float:
    """Return a column's squared length outside the span, and add it if that is above `least`.

    `direction` is the vector whose inner product with each active column is that column's sign.
    `column` has zeros after its rows, and is overwritten.
    """
    rows, stride = len(train), basis.shape[1]
    length = rows + size + 1
    lack = sign - inner(direction, 0, column, train)
    column[rows + size] = 1.0
    left = inner(column, 0, column, train)
    # Gram-Schmidt, and once more if so little is left that rounding matters.
    for _ in range(2):
        for i in range(size):
            overlap = inner(basis, i * stride, column, train)
            add_multiple(column, 0, -overlap, basis, i * stride, length)
        before, left = left, inner(column, 0, column, train)
        if left > 1e-3 * before:
            break
    if left > least:
        for t in range(0, stride, WIDTH):
            store(basis, size * stride + t, load(column, t, WIDTH) * (1 / np.sqrt(left)))
        add_multiple(direction, 0, lack / left, column, 0, length)
    return left


@compiled
def leave(
    basis: np.ndarray, size: int, place: int, direction: np.ndarray, rows: int, spare: np.ndarray
) -> None:
    """Remove the column at `place`, which the last one takes."""
    stride, length, last = basis.shape[1], rows + size, size - 1
    own = rows + place
    spare.fill(0)
    # The one direction of the span that needs this column. Its own coefficient is its length².
    for i in range(size):
        add_multiple(spare, 0, basis[i, own], basis, i * stride, length)
    norm = np.sqrt(spare[own])
    add_multiple(direction, 0, -direction[own] / spare[own], spare, 0, length)
    # A Householder reflection makes it the last vector of the basis.
    corner = basis[last, own]
    add_multiple(spare, 0, norm if corner >= 0 else -norm, basis, last * stride, length)
    factor = -1 / (norm * (norm + abs(corner)))
    for i in range(last):
        add_multiple(basis, i * stride, factor * basis[i, own], spare, 0, length)
        basis[i, own] = basis[i, rows + last]
        basis[i, rows + last] = 0.0
    direction[own] = direction[rows + last]
    direction[rows + last] = 0.0
