"""The plan of `predict`: a study's people, taken as far as the features of a saved model."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from scan2marker.errors import Problems, StudyError, some
from scan2marker.evaluation.saved import as_trained
from scan2marker.features.feature_set import FeatureSet
from scan2marker.io.model_file import read_model
from scan2marker.io.names import file_name
from scan2marker.study.files import stamp
from scan2marker.study.inputs.base import Input
from scan2marker.study.loader import load_study
from scan2marker.study.schema import Study
from scan2marker.study.terms import rows_to_score, term_values
from scan2marker.workflow.frozen import Plan
from scan2marker.workflow.plan import plan_study


def plan_prediction(model_file: Path, study_file: Path) -> Plan:
    """In place of a study file, one table may hold the features and covariates."""
    model, problems = read_model(model_file), Problems()
    recipe = model["recipe"]
    if study_file.suffix.lower() in (".yaml", ".yml"):
        study = load_study(study_file, problems)
    else:
        study = _study_of_table(study_file, recipe)
    inputs = {}
    for name, trained in recipe["inputs"].items():
        with problems.gather(f"{study_file}: inputs.{name}"):
            if name not in study.inputs:
                raise StudyError(
                    f"the model needs an input of this name, not {some(study.inputs)}."
                )
            inputs[name] = _with_trained_settings(study.inputs[name], trained["settings"])
    problems.raise_any()
    # A table stands for whichever feature set the model took from the input of its name.
    owners = [(part["name"], part["name"].split(".")[0]) for part in recipe["sets"]]
    sets = [owner if inputs[owner].kind == "table" else name for name, owner in owners]
    study = study.model_copy(update={"inputs": inputs, "features": sets})
    plan, people = plan_study(study, study_file, problems, analysed=False)
    for place, name in enumerate(sets):
        if name in inputs:
            names = plan["inputs"][name]["settings"]["columns"]
            with problems.gather(str(study_file)):
                as_trained(
                    model, place, FeatureSet(name, "table", [], names, np.empty((0, len(names))))
                )
    values: dict[str, Any] = {}
    terms = recipe["covariates"] + recipe["confounds"]
    for term in terms:
        with problems.gather(f"the model needs {term['column']!r}"):
            values |= term_values(term, people)
    problems.raise_any()
    return plan | {
        "predict": {
            "model": stamp(model_file.resolve()),
            "sets": sets,
            "rows": rows_to_score(people, values, recipe["site"]),
            "output": f"predictions/{file_name(model_file.stem)}.tsv",
        }
    }


def _study_of_table(path: Path, recipe: dict[str, Any]) -> Study:
    table = {"kind": "table", "path": path.name}
    name = re.sub(r"[^A-Za-z0-9_-]", "_", f"predict_{path.stem}")[:60]
    study = {"name": name, "participants": path.name, "id": recipe["id"]}
    return Study.model_validate(study | {"inputs": dict.fromkeys(recipe["inputs"], table)})


def _with_trained_settings(source: Input, trained: dict[str, Any]) -> Input:
    """Settings that shape the features come from the model; the study may not contradict them."""
    source.refuse_own_reference()
    shared = {key: value for key, value in trained.items() if key in source.recipe}
    own = source.model_dump(mode="json")
    for key in source.model_fields_set.intersection(shared):
        if own[key] != shared[key]:
            raise StudyError(
                f"{key} is {own[key]!r}, but the model was trained with {shared[key]!r}. "
                "Remove the setting, and the model's is used."
            )
    return type(source).model_validate(source.model_dump(exclude_unset=True) | shared)
