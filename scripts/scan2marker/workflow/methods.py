"""An analysis's selectors and models: their labels, and whether they suit its outcome."""

from collections import Counter
from typing import Any

from scan2marker.study.analysis import Analysis
from scan2marker.study.files import Paths, stamp
from scan2marker.study.method import Method
from scan2marker.workflow.envs import own_env

# Any other model can recover a confound from the traces that regression leaves in sparse features.
LINEAR_MODELS = ("ridge", "pls", "svm_linear", "lda")


def labelled(methods: list[Method], paths: Paths) -> dict[str, dict[str, Any]]:
    """Methods by their label in the tables. A second of one name is `name_2`."""
    by_label, seen = {}, Counter[str]()
    for method in methods:
        settings = method.settings.model_dump(mode="json", exclude={"env"})
        about = {"name": method.name, "settings": settings, "file": None, "env": "learn"}
        about["keeps_rows"] = getattr(method.settings, "keeps_rows", False)
        label = method.name
        if method.name == "custom":
            file, _, class_name = settings["estimator"].rpartition(":")
            label = class_name.rpartition(".")[2]
            if file:
                about["file"] = stamp(paths.existing(file))
                settings["estimator"] = f"{paths.existing(file)}:{class_name}"
            if method.settings.env:
                about["env"] = own_env(paths.existing(method.settings.env))
        seen[label] += 1
        by_label[label if seen[label] == 1 else f"{label}_{seen[label]}"] = about
    return by_label


def unfit_methods(analysis: Analysis, classes: list[str]) -> list[str]:
    task = {0: "regression", 2: "binary"}.get(len(classes), "multiclass")
    remedy = "Choose another, or make two classes with `positive`."
    if task == "multiclass":
        remedy = (
            "Choose another, or make an analysis for each contrast, such as "
            f"`positive: {classes[1]}, negative: {classes[0]}`."
        )
    outcome = f"{len(classes)} classes" if classes else "a numeric outcome"
    unfit = [
        f"{method.name} cannot take {outcome}. {remedy}"
        for method in analysis.selectors + analysis.models
        if task not in method.settings.tasks
    ]
    return unfit + [
        f"{model.name} can recover a confound from features that it was regressed out of, and so "
        "score well on noise. Use a linear model (ridge, pls, svm_linear, lda), or make the "
        "confounds `covariates` and compare with the covariates' baseline."
        for model in analysis.models
        if analysis.confounds and model.name not in LINEAR_MODELS
    ]
