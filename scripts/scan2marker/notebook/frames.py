"""Arrays and DataFrames as the feature sets and participants of a study."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from scan2marker.errors import StudyError, some
from scan2marker.features.feature_set import FeatureSet
from scan2marker.io.cells import from_rows
from scan2marker.io.table import Table
from scan2marker.study.participants import Participants

LABELLED = pd.DataFrame | pd.Series


def as_frame(data: Any, name: str) -> pd.DataFrame:
    """With text for its column names and index. Row numbers replace an index that has repeats."""
    try:
        frame = pd.DataFrame(data).rename(columns=str)
    except ValueError as error:
        raise StudyError(f"{name} must be a table with a row a scan ({error}).") from None
    if frame.empty:
        raise StudyError(f"{name} is empty.")
    if frame.columns.has_duplicates:
        repeated = frame.columns[frame.columns.duplicated()].unique()
        raise StudyError(f"{name} has more than one column {some(repeated)}. Rename them.")
    ids = frame.index.to_flat_index().map(str)
    return frame.set_axis(ids if ids.is_unique else map(str, range(len(frame))))


def paired(X: Any, other: Any, name: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Both with the rows of X. They are matched by index if both have one, and else by position."""
    features, people = as_frame(X, "X"), as_frame(other, name)
    if isinstance(X, LABELLED) and isinstance(other, LABELLED) and not X.index.equals(other.index):
        if not (X.index.is_unique and other.index.is_unique):
            raise StudyError(f"X and {name} have different indexes with repeats. Give them one.")
        if len(absent := features.index.difference(people.index)):
            raise StudyError(
                f"the index of {name} lacks these rows of X: {some(absent)}. Give them one index, "
                "or pass X.to_numpy() to match rows by position."
            )
        return features, people.loc[features.index]
    if len(features) != len(people):
        raise StudyError(
            f"X has {len(features)} rows and {name} has {len(people)}. Make them equal."
        )
    ids = features.index if isinstance(X, LABELLED) else people.index
    return features.set_axis(ids), people.set_axis(ids)


def feature_set(frame: pd.DataFrame) -> FeatureSet:
    """A column named A--B is the edge between the regions A and B."""
    frame = frame.infer_objects()
    kinds = frame.dtypes.items()
    if faulty := [name for name, kind in kinds if kind.kind not in "biuf"]:
        raise StudyError(
            f"X must hold numbers, and these columns do not: {some(faulty)}. Drop them, make them "
            "the index, or give them as `covariates`."
        )
    values = frame.to_numpy(dtype=np.float64, na_value=np.nan)
    values = np.where(np.isinf(values), np.nan, values)
    source = FeatureSet("X", "table", list(frame.index), list(frame.columns), values)
    pairs = [name.split("--") for name in source.columns]
    source.regions = list(dict.fromkeys(end for pair in pairs if len(pair) == 2 for end in pair))
    if source.regions:
        place = {region: number for number, region in enumerate(source.regions)}
        source.ends = np.array(
            [[place[end] for end in p] if len(p) == 2 else [-1, -1] for p in pairs]
        )
    return source


def participants(frame: pd.DataFrame, name: str) -> Participants:
    cells = frame.astype(object).map(str).where(frame.notna(), "").to_numpy().tolist()
    places = {column: place for place, column in enumerate(frame.columns)}
    return Participants([Table(Path(name), places, from_rows(name, cells))], [list(frame.index)])
