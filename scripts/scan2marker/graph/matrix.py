"""A connectome as other programs write it, made fit for graph metrics."""

import numpy as np

from scan2marker.errors import StudyError

# Halves that differ by less than this share of the largest weight were only rounded differently.
ROUNDING = 1e-4


def symmetric(matrix: np.ndarray) -> np.ndarray:
    """A float64 symmetric copy with a diagonal of 0. Missing edges stay NaN.

    A triangular matrix, whose other half holds only 0 or NaN, is mirrored. StudyError says what
    is wrong with any other; the caller adds the file's name.
    """
    tidy = np.array(matrix, dtype=np.float64, order="C")
    if tidy.ndim != 2 or tidy.shape[0] != tidy.shape[1]:
        raise StudyError(
            f"the matrix has shape {tidy.shape}; a connectome has a row and a column a region"
        )
    np.fill_diagonal(tidy, 0.0)
    if np.isinf(tidy).any():
        row, column = np.argwhere(np.isinf(tidy))[0] + 1
        raise StudyError(
            f"the matrix is infinite in row {row}, column {column}; "
            "give a finite weight, or NaN for a missing edge"
        )
    if (tidy == tidy.T).all():
        return tidy
    upper, lower = np.triu(tidy), np.tril(tidy)
    has_upper, has_lower = (np.abs(upper) > 0).any(), (np.abs(lower) > 0).any()
    if not (has_upper and has_lower):
        # With no weight in either half, the one with fewer gaps is the matrix.
        fuller = np.isnan(upper).sum() <= np.isnan(lower).sum()
        half = upper if has_upper or (not has_lower and fuller) else lower
        return half + half.T
    differs = np.abs(tidy - tidy.T) > ROUNDING * np.nanmax(np.abs(tidy))
    differs |= np.isnan(tidy) != np.isnan(tidy.T)
    if differs.any():
        row, column = np.argwhere(differs)[0]
        raise StudyError(
            f"the matrix is not symmetric: row {row + 1}, column {column + 1} holds "
            f"{tidy[row, column]:g} but its mirror holds {tidy[column, row]:g}; "
            "directed connectomes are not supported, so average it with its transpose"
        )
    return (tidy + tidy.T) / 2


def edge_weights(matrix: np.ndarray, negative: str) -> tuple[np.ndarray, np.ndarray]:
    """Weights of 0 or more among the regions that are present, and a mask of those regions.

    A region is missing when all its edges are; a lone missing edge counts as no connection.
    """
    if negative not in ("zero", "absolute"):
        raise ValueError(f"negative must be 'zero' or 'absolute', not {negative!r}")
    weights = symmetric(matrix)
    present, least = np.ones(len(weights), dtype=bool), weights.min(initial=0)
    if np.isnan(least):
        present = np.isnan(weights).sum(axis=1) < len(weights) - 1
        weights = weights[np.ix_(present, present)]
    if least != 0:
        np.fmax(np.abs(weights) if negative == "absolute" else weights, 0.0, out=weights)
    return weights, present


def for_all_regions(values: np.ndarray, present: np.ndarray) -> np.ndarray:
    """The values of the present regions in their places, with NaN for the missing ones."""
    full = np.full(len(present), np.nan)
    full[present] = values
    return full
