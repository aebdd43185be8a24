"""The standardisation that every model's input gets."""

import numpy as np


def standardise(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """In place. Returns each column's centre and gain; a constant column's gain is 0."""
    centre = x.mean(axis=0)
    x -= centre
    spread = np.sqrt(np.einsum("ij,ij->j", x, x) / max(len(x) - 1, 1))
    varies = spread > 1e-12 * np.abs(centre)
    gain = varies / np.where(varies, spread, 1)
    x *= gain
    return centre, gain
