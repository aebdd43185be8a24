"""Functional connectivity from regional time series.

Partial correlation is -P_ij / sqrt(P_ii P_jj), with P the inverse of the correlation matrix after
Ledoit-Wolf shrinkage towards the identity. That inverse exists when regions outnumber volumes,
and tends to the plain one as volumes grow.
"""

import numpy as np

from scan2marker.solvers.shrinkage import ledoit_wolf

# A region whose spread is this small beside its level varies by rounding alone.
FLAT = 1e-12
# Keeps Fisher's z finite (8.4), and the inverse defined, when two regions share one signal.
MARGIN = 1e-7


def connectivity(
    timeseries: np.ndarray, measure: str = "pearson", fisher_z: bool = False
) -> np.ndarray:
    """Regions by regions, with a diagonal of 0, from a series of time by region.

    Volumes that are missing in every region are dropped. A region that is flat, or still has a
    missing value, gets NaN edges.
    """
    if measure not in ("pearson", "partial"):
        raise ValueError(f"measure must be 'pearson' or 'partial', not {measure!r}")
    series = np.asarray(timeseries, dtype=np.float64)
    if series.ndim != 2:
        raise ValueError(f"timeseries must be time by region, not of shape {series.shape}")
    high, low = series.max(axis=0, initial=-np.inf), series.min(axis=0, initial=np.inf)
    if np.isnan(high).all() and (missing := np.isnan(series).all(axis=1)).any():
        return connectivity(series[~missing], measure, fisher_z)
    with np.errstate(invalid="ignore"):
        usable = high - low > FLAT * np.maximum(np.abs(high), np.abs(low))
    if usable.all():
        matrix = _correlations(series, measure, fisher_z)
    else:
        matrix = np.full((len(usable), len(usable)), np.nan)
        if usable.any():
            matrix[np.ix_(usable, usable)] = _correlations(series[:, usable], measure, fisher_z)
    np.fill_diagonal(matrix, 0.0)
    return matrix


def _correlations(series: np.ndarray, measure: str, fisher_z: bool) -> np.ndarray:
    unit = series - series.mean(axis=0)
    unit /= np.sqrt(np.einsum("ij,ij->j", unit, unit))
    r = unit.T @ unit
    if measure == "partial":
        share = max(ledoit_wolf(unit * np.sqrt(len(unit)), r, len(r)), MARGIN)
        precision = np.linalg.inv((1 - share) * r + share * np.eye(len(r)))
        scale = np.sqrt(np.diag(precision))
        r = (precision + precision.T) / (-2 * np.outer(scale, scale))
    if fisher_z:
        return np.arctanh(np.clip(r, MARGIN - 1, 1 - MARGIN, out=r), out=r)
    return np.clip(r, -1.0, 1.0, out=r)
