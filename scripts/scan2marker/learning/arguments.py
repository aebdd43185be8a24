"""The arguments of a scikit-learn `fit`, as a Problem needs them."""

from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_consistent_length, check_random_state


def refuse_gaps(values: Any, name: str) -> None:
    """scikit-learn's own check ends in a TypeError among text labels."""
    if values is not None and pd.isna(np.asarray(values)).any():
        raise ValueError(f"Input {name} contains NaN. Drop the rows whose {name} is missing.")


def group_codes(X: np.ndarray, groups: Any) -> np.ndarray:
    if groups is None:
        return np.arange(len(X))
    check_consistent_length(X, groups)
    refuse_gaps(groups, "groups")
    return np.unique(groups, return_inverse=True)[1]


def seed_from(random_state: Any) -> int:
    if isinstance(random_state, Integral):
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31 - 1))
