"""Area and volume of a mask's marching-cubes mesh (Lorensen and Cline 1987), without the mesh.

On a binary mask each cube of eight voxels is one of 256 cases with fixed triangles, so counting the
cases is enough. The volume is the flux of the field (x, 0, 0) through the triangles.
"""

import functools
import itertools
import math
from collections.abc import Iterator

import numpy as np

from scan2marker.pet.radiomics.box import Box
from scan2marker.solvers.compiled import compiled

Point = tuple[float, ...]
_CORNERS = list(itertools.product((0, 1), repeat=3))
# Each face's corners, anticlockwise as seen from outside the cube.
_FACES = ((0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3))


def area_and_volume(box: Box, spacing: np.ndarray) -> tuple[float, float]:
    """In mm² and mm³."""
    counts = np.zeros((box.shape[0] - 1, 256), dtype=np.int64)
    offsets = tuple(np.array(_CORNERS) @ box.axis_steps)
    _count_cases(box.inside.view(np.uint8), offsets, counts)
    case, normal, centre_x = _triangles()
    number, x_sum = counts.sum(axis=0)[case], (np.arange(len(counts)) @ counts)[case]
    area = number @ np.sqrt(normal**2 @ (spacing.prod() / spacing) ** 2)
    return area, normal[:, 0] @ (x_sum + number * centre_x) * spacing.prod()


@compiled
def _count_cases(inside: np.ndarray, offsets: tuple, counts: np.ndarray) -> None:
    """Cases in each slab along x. Cubes that wrap round a row hold only the empty rim."""
    slab = offsets[4]
    cases = np.empty(slab - offsets[3], np.uint8)
    for x in range(len(counts)):
        cases[:] = 0
        for corner in range(8):
            values, bit = inside[x * slab + offsets[corner] :], np.uint8(1 << corner)
            for v in range(cases.size):
                cases[v] |= bit if values[v] else np.uint8(0)
        for case in cases:
            if 0 < case < 255:
                counts[x, case] += 1


@functools.cache
def _triangles() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each triangle's case, outward normal as long as its area, and mean x, in a unit cube."""
    found = [(case, t) for case in range(256) for p in _polygons(case) for t in _triangulate(p)[1]]
    a, b, c = np.array([triangle for _, triangle in found]).transpose(1, 0, 2)
    return np.array([case for case, _ in found]), np.cross(b - a, c - a) / 2, (a + b + c)[:, 0] / 3


def _polygons(case: int) -> Iterator[tuple[Point, ...]]:
    """Closed loops through the midpoints of the edges that leave the mask."""
    following = {}
    for face in _FACES:
        inside = [case >> corner & 1 for corner in face]
        for first in range(4):
            if inside[first] and not inside[first - 1]:
                out = next(k % 4 for k in range(first, first + 4) if not inside[k % 4])
                following[_midpoint(face[first], face[first - 1])] = _midpoint(
                    face[out - 1], face[out]
                )
    while following:
        loop = [min(following)]
        while (point := following.pop(loop[-1])) != loop[0]:
            loop.append(point)
        yield tuple(loop)


@functools.cache
def _midpoint(a: int, b: int) -> Point:
    return tuple((p + q) / 2 for p, q in zip(_CORNERS[a], _CORNERS[b], strict=True))


@functools.cache
def _triangulate(polygon: tuple[Point, ...]) -> tuple[float, list[tuple[Point, ...]]]:
    """The triangulation of largest area, which reproduces the classic table and IBSI's values."""
    if len(polygon) < 3:
        return 0.0, []
    options = []
    for k in range(1, len(polygon) - 1):
        triangle = polygon[0], polygon[k], polygon[-1]
        left, right = _triangulate(polygon[: k + 1]), _triangulate(polygon[k:])
        options.append((left[0] + right[0] + _area(*triangle), [*left[1], *right[1], triangle]))
    return max(options, key=lambda option: round(option[0], 9))


def _area(p: Point, q: Point, r: Point) -> float:
    a, b, c = math.dist(p, q), math.dist(q, r), math.dist(r, p)
    return math.sqrt((a + b + c) * (b + c - a) * (a + c - b) * (a + b - c)) / 4
