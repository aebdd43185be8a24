"""A final model in Python: from `validate`, or from a study's models/ folder."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from scan2marker.errors import StudyError
from scan2marker.evaluation.saved import predict
from scan2marker.features.feature_set import FeatureSet
from scan2marker.io.model_file import SECTIONS, read_model, write_model
from scan2marker.notebook.frames import as_frame, feature_set, paired, participants
from scan2marker.study.terms import rows_to_score, term_values

COLUMNS = ("score", "probability", "predicted", "predicted_event", "flags")


class Model:
    """A whole pipeline, from imputing to probabilities. For research use only."""

    def __init__(self, sections: dict[str, Any]) -> None:
        self.sections = {name: sections[name] for name in SECTIONS}

    def __repr__(self) -> str:
        about, outcome = self.sections["about"], self.sections["outcome"]["outcome"]
        return f"<Model of {outcome}: {about['selector']}, {about['model']}>"

    @staticmethod
    def load(path: str | Path) -> "Model":
        return Model(read_model(Path(path)))

    def save(self, path: str | Path) -> None:
        write_model(Path(path), self.sections)

    @property
    def inputs(self) -> list[str]:
        """The selected features, and then the covariates."""
        return list(map(str, self.sections["pipeline"]["inputs"]["names"]))

    def predict(self, X: Any, people: Any = None) -> pd.DataFrame:
        """A row for each row of X, whose columns are matched by name.

        `people` has the model's covariates, confounds and site, unless X has them. For a model of
        joined feature sets, X is a list with a DataFrame for each.
        """
        recipe = self.sections["recipe"]
        tables = X if isinstance(X, list) and X and isinstance(X[0], pd.DataFrame) else [X]
        if len(tables) != len(recipe["sets"]):
            names = ", ".join(each["name"] for each in recipe["sets"])
            raise StudyError(f"the model takes a list with a DataFrame for each of: {names}.")
        first = tables[0]
        frames = [as_frame(first, "X"), *(paired(first, t, "another X")[1] for t in tables[1:])]
        sets = [_features(*pair) for pair in zip(frames, recipe["sets"], strict=True)]
        known = frames[0] if people is None else paired(first, people, "people")[1]
        rows = self._rows(known.set_axis(frames[0].index))
        # Whether a row is a scan or a lesion, it has its own place in every table.
        plain = recipe | {"sets": [each | {"rows": "scan"} for each in recipe["sets"]]}
        scored = pd.DataFrame(predict(self.sections | {"recipe": plain}, sets, rows))
        index = first.index if isinstance(first, pd.DataFrame) else scored.index
        return scored[[column for column in COLUMNS if column in scored]].set_axis(index)

    def _rows(self, frame: pd.DataFrame) -> dict[str, Any]:
        recipe = self.sections["recipe"]
        terms = [term | {"input": None} for term in recipe["covariates"] + recipe["confounds"]]
        wanted = {term["column"] for term in terms} | {recipe["site"]} - {None}
        if absent := sorted(wanted - set(frame)):
            raise StudyError(f"the model needs the columns {absent}. Give them in `people`.")
        people, values = participants(frame[sorted(wanted)], "people"), dict[str, Any]()
        for term in terms:
            values |= term_values(term, people)
        return rows_to_score(people, values, recipe["site"])


def _features(frame: pd.DataFrame, trained: dict[str, Any]) -> FeatureSet:
    """Other text, such as an id or a covariate, is passed over. Unused regions may be absent."""
    numeric = frame.infer_objects().select_dtypes([np.number, bool]).columns
    source = feature_set(frame.loc[:, frame.columns.isin([*numeric, *(trained["columns"] or ())])])
    return replace(source, regions=[])
