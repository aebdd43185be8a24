"""An analysis's part of the plan: its people, pipelines and shards."""

from collections import Counter
from typing import Any

from scan2marker.errors import Problems, StudyError
from scan2marker.job import span_range
from scan2marker.learning.feasibility import require_enough
from scan2marker.study.analysis import Analysis, Method
from scan2marker.study.demographics import demographics
from scan2marker.study.files import Paths, stamp
from scan2marker.study.inputs.base import Located
from scan2marker.study.participants import Participants
from scan2marker.study.roster import by_lesion, draw_roster
from scan2marker.study.schema import Shards, Study
from scan2marker.workflow import costs
from scan2marker.workflow.envs import own_env
from scan2marker.workflow.published import plan_published

MAX_ROWS, MAX_PIPELINES = 10_000, 500
# Any other model can recover a confound from the traces that regression leaves in sparse features.
LINEAR_MODELS = ("ridge", "pls", "svm_linear", "lda")
NO_SELECTION: dict[str, Any] = {"name": "none", "settings": {}, "file": None, "env": "learn"}
RIDGE = NO_SELECTION | {"name": "ridge"}
# This baseline is compared by AUC or R² alone, and is often the costliest model of a study.
ALL_FEATURES = RIDGE | {"is_calibrated": False}


def plan_analysis(
    analysis: Analysis,
    study: Study,
    paths: Paths,
    people: Participants,
    located: dict[str, Located],
    sets: dict[str, dict[str, Any]],
) -> dict[str, Any]:
    """Feature sets that are not in `sets` are at fault elsewhere, and are passed over here."""
    used = {sets[s]["input"]: located[sets[s]["input"]] for s in analysis.feature_sets if s in sets}
    owners = {scan_id: scan_id for scan_id in people.ids}
    for found in used.values():
        if found.lesions is not None:
            people, owners = by_lesion(people, found.lesions)
            break
    problems = Problems()
    with problems.gather("selectors"):
        selectors = _labelled(analysis.selectors, paths)
    with problems.gather("models"):
        models = _labelled(analysis.models, paths)
    with problems.gather():
        measures = {name: found.measures for name, found in located.items()}
        roster = draw_roster(analysis, people, measures, study.id)
        for row_id, row in roster["rows"].items():
            row["participant"] = owners[row_id]
            row["group"] = row["group"] if roster["group"] else owners[row_id]
        rows = [
            row
            for row in roster["rows"].values()
            if all(row["participant"] in found.scans for found in used.values())
        ]
        problems.found += _unfit_methods(analysis, roster["classes"])
        require_enough(rows, roster)
        pipelines = len(analysis.features) * len(analysis.selectors) * len(analysis.models)
        if len(rows) > MAX_ROWS or pipelines > MAX_PIPELINES:
            raise StudyError(
                f"{len(rows):,} rows and {pipelines} pipelines are over the limit of {MAX_ROWS:,} "
                f"and {MAX_PIPELINES}. Split the analysis."
            )
    problems.raise_any()

    validation = analysis.validation
    training = [row for row in rows if not row["cohort"]]
    folds = len({row["fold"] for row in training}) if validation.leave_out else validation.folds
    planned: dict[str, Any] = {
        "roster": roster,
        "sets": analysis.feature_sets,
        "counts": dict(Counter(row["cohort"] for row in rows)),
        "class_counts": [
            sum(row["y"] == code for row in training) for code in range(len(roster["classes"]))
        ],
        "folds": folds,
        "repeats": 1 if validation.leave_out else validation.repeats,
        "permutations": validation.permutations,
        "selections": {},
    }
    terms = roster["covariates"] + roster["confounds"]
    plain = {"baseline.base_rate": {"constant": RIDGE}}
    plain |= {"baseline.covariates": {"ridge": RIDGE}} if terms else {}
    for features in [*analysis.features, *plain]:
        parts = [] if features in plain else features.split("+")
        width = sum(sets[part]["width"] for part in parts if part in sets) + len(terms)
        for label, selector in ((selectors if parts else {}) | {"none": NO_SELECTION}).items():
            asked = models if parts and label in selectors else {}
            baselines = plain.get(features, {"ridge": ALL_FEATURES} if label == "none" else {})
            planned["selections"][f"{features}/{label}"] = {
                "features": features,
                "parts": parts,
                "label": label,
                "selector": selector,
                "models": asked | {k: v for k, v in baselines.items() if k not in asked},
                "asked": list(asked),
                **_shards(planned, selector, len(training), width, study.shards, asked),
            }
    with problems.gather("describe"):
        roles = [term["column"] for term in terms] + [roster["outcome"]] * (not roster["classes"])
        taking_part = people.only(set(roster["rows"]))
        planned["demographics"] = demographics(taking_part, analysis.describe, roles)
    with problems.gather("published"):
        context = planned, people, located, sets, paths, study.shards
        planned["published"] = analysis.published and plan_published(analysis, *context)
    problems.raise_any()
    return planned


def _labelled(methods: list[Method], paths: Paths) -> dict[str, dict[str, Any]]:
    """Methods by their label in the tables. A second of one name is `name_2`."""
    labelled, seen = {}, Counter[str]()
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
        labelled[label if seen[label] == 1 else f"{label}_{seen[label]}"] = about
    return labelled


def _unfit_methods(analysis: Analysis, classes: list[str]) -> list[str]:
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


def _shards(
    planned: dict[str, Any],
    selector: dict[str, Any],
    rows: int,
    width: int,
    chosen: Shards,
    models: dict[str, dict[str, Any]],
) -> dict[str, Any]:
    """The shards of a feature set and selector, and about their seconds. Baselines alone, which
    have no `models` of the user's, are not permuted."""
    name, settings = selector["name"], selector["settings"]
    select = costs.selection_seconds(name, settings, rows, width)
    kept = width if name in ("none", "prevalence") else min(width, 50)
    fit = sum(costs.fit_seconds(model["name"], rows, kept) for model in models.values())
    fit = fit or costs.fit_seconds("ridge", rows, kept) / 2.5
    # Without the user's models, so that adding one keeps the selections.
    each = select + costs.fit_seconds("svm_rbf", rows, kept)
    inner = 1 + planned["roster"]["validation"]["calibration_folds"]
    blocks = {"folds": (1 + planned["folds"] * planned["repeats"], inner)}
    for repeat in range(planned["repeats"] if models and planned["permutations"] else 0):
        blocks[f"permutations{repeat + 1}"] = (planned["permutations"], planned["folds"])
    shards = {}
    for block, (total, splits) in blocks.items():
        size = chosen.size or costs.shard_size(each * splits)
        for span in costs.ranges(total, size):
            count = splits * len(span_range(span))
            shards[f"{block}/{span}"] = {"select": count * select, "fit": count * fit}
    runs: list[str] = []
    if name == "genetic":
        size = chosen.runs or costs.shard_size(select * inner / settings["runs"])
        runs = costs.ranges(settings["runs"], size) if size < settings["runs"] else []
    return {"shards": shards, "runs": runs, "rows": rows, "width": width}
