"""Scaling and ranking of columns."""

from collections.abc import Iterator

import numpy as np

ROUNDING = 1e-12
"""A column whose range is under this share of its values is constant."""
BLOCK_VALUES = 1 << 16


def varying(x: np.ndarray) -> np.ndarray:
    """A mask of the columns that are not constant."""
    least, most = x.min(axis=0), x.max(axis=0)
    return most - least > ROUNDING * np.abs(most)


def unit_columns(x: np.ndarray) -> np.ndarray:
    """Columns with mean 0 and length 1. Constant ones become exactly 0."""
    centred = x - x.mean(axis=0)
    length = np.sqrt(np.einsum("ij,ij->j", centred, centred))
    varies = varying(x) & (length > 0)
    centred *= np.divide(1, length, out=np.zeros_like(length), where=varies)
    return centred


def blocks(count: int, length: int) -> Iterator[slice]:
    """Slices of `count` rows or columns of this length, so few that their work stays in cache."""
    size = max(BLOCK_VALUES // length, 16)
    return (slice(start, start + size) for start in range(0, count, size))


def ranking(scores: np.ndarray) -> np.ndarray:
    """Places from the largest score down. Ties go to the lowest index."""
    return np.argsort(-scores, kind="stable")


def largest(scores: np.ndarray, count: int) -> np.ndarray:
    """A mask of the `count` largest scores."""
    mask = np.zeros(len(scores), dtype=bool)
    place = len(scores) - min(max(count, 1), len(scores))
    near = np.flatnonzero(scores >= np.partition(scores, place)[place])
    mask[near[ranking(scores[near])[:count]]] = True
    return mask
