"""A user's own scikit-learn selector."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from scan2marker.errors import StudyError
from scan2marker.learning.custom import fit_takes, load_estimator
from scan2marker.learning.problem import Problem
from scan2marker.selection.base import Selection, Selector


@dataclass(eq=False, repr=False)
class Custom(Selector):
    """Run the selector that `estimator` names. It gets `groups` if its `fit` takes them."""

    name = "custom"

    estimator: str
    parameters: dict[str, Any] | None = None

    def select(self, problem: Problem) -> Selection:
        selector = load_estimator(self.estimator, self.parameters or {}, problem.seed)
        if not hasattr(selector, "get_support"):
            raise StudyError(
                f"'{self.estimator}' is not a feature selector: it has no `get_support`. "
                "Derive it from sklearn.feature_selection.SelectorMixin."
            )
        y = problem.y.astype(np.int64 if problem.classes else np.float64)
        groups = {"groups": problem.groups} if fit_takes(selector, "groups") else {}
        # A copy, since other selectors and the models read the same rows.
        selector.fit(problem.x.copy(), y, **groups)
        columns = np.asarray(selector.get_support())
        if columns.dtype != bool or columns.shape != problem.x.shape[1:]:
            raise StudyError(
                f"`get_support` of '{self.estimator}' must return True or False for each of the "
                f"{problem.x.shape[1]} columns; it gave {columns.dtype} of shape {columns.shape}."
            )
        return Selection(columns)
