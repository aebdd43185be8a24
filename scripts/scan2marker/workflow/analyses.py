"""An analysis's part of the plan: its people and pipelines."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from scan2marker.errors import Problems, StudyError
from scan2marker.learning.feasibility import require_enough
from scan2marker.study.analysis import Analysis
from scan2marker.study.demographics import demographics
from scan2marker.study.files import Paths
from scan2marker.study.inputs.base import Located
from scan2marker.study.participants import Participants
from scan2marker.study.roster import by_lesion, draw_roster
from scan2marker.study.schema import Study
from scan2marker.workflow.methods import labelled, unfit_methods
from scan2marker.workflow.published import plan_published
from scan2marker.workflow.shards import plan_shards

Planned = dict[str, Any]
MAX_ROWS, MAX_PIPELINES = 10_000, 500
NO_SELECTION: Planned = {"name": "none", "settings": {}, "file": None, "env": "learn"}
RIDGE = NO_SELECTION | {"name": "ridge"}
# This baseline is compared by AUC or R² alone, and is often the costliest model of a study.
ALL_FEATURES = RIDGE | {"is_calibrated": False}


def plan_analysis(
    analysis: Analysis,
    study: Study,
    paths: Paths,
    people: Participants,
    located: dict[str, Located],
    sets: dict[str, Planned],
) -> Planned:
    """Feature sets that are not in `sets` are at fault elsewhere, and are passed over here."""
    known = [sets[name] for name in analysis.feature_sets if name in sets]
    used = {about["input"]: located[about["input"]] for about in known}
    references = {i for s in known for i in used[s["input"]].left_out.get(s["kind"], ())}
    owners = {scan_id: scan_id for scan_id in people.ids}
    for found in used.values():
        if found.lesions is not None:
            people, owners = by_lesion(people, found.lesions)
            break
    problems = Problems()
    with problems.gather("selectors"):
        selectors = labelled(analysis.selectors, paths)
    with problems.gather("models"):
        models = labelled(analysis.models, paths)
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
            and row["participant"] not in references
        ]
        problems.found += unfit_methods(analysis, roster["classes"])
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
    planned: Planned = {
        "roster": roster,
        "sets": analysis.feature_sets,
        "counts": dict(Counter(row["cohort"] for row in rows)),
        "class_counts": [
            sum(row["y"] == code for row in training) for code in range(len(roster["classes"]))
        ],
        "folds": folds,
        "repeats": 1 if validation.leave_out else validation.repeats,
        "permutations": validation.permutations,
    }
    planned["selections"] = {
        f"{each['features']}/{each['label']}": each
        | plan_shards(planned, each, len(training), _width(each, roster, sets), study.shards)
        for each in selections_of(analysis, selectors, models)
    }
    with problems.gather("describe"):
        roles = [term["column"] for term in roster["covariates"] + roster["confounds"]]
        roles += [] if roster["classes"] else [roster["outcome"]]
        taking_part = people.only(set(roster["rows"]))
        planned["demographics"] = demographics(taking_part, analysis.describe, roles)
    with problems.gather("published"):
        context = planned, people, located, sets, paths, study.shards
        planned["published"] = analysis.published and plan_published(analysis, *context)
    problems.raise_any()
    return planned


def selections_of(
    analysis: Analysis, selectors: dict[str, Planned], models: dict[str, Planned]
) -> Iterator[Planned]:
    """Each feature set and selector, with the models `asked` for and any baseline."""
    for features in analysis.features:
        for label, selector in (selectors | {"none": NO_SELECTION}).items():
            asked = models if label in selectors else {}
            baseline = {"ridge": ALL_FEATURES} if label == "none" and "ridge" not in asked else {}
            about = {"features": features, "parts": features.split("+"), "label": label}
            yield about | {"selector": selector, "models": asked | baseline, "asked": list(asked)}
    plain = {"parts": [], "label": "none", "selector": NO_SELECTION, "asked": []}
    yield plain | {"features": "baseline.base_rate", "models": {"constant": RIDGE}}
    if analysis.covariates or analysis.confounds:
        yield plain | {"features": "baseline.covariates", "models": {"ridge": RIDGE}}


def _width(selection: Planned, roster: Planned, sets: dict[str, Planned]) -> int:
    features = sum(sets[part]["width"] for part in selection["parts"] if part in sets)
    return features + len(roster["covariates"] + roster["confounds"])
