"""Every selector with every model, every kind of outcome, and the saved models' use."""

import json

import numpy as np
import pandas as pd
import pytest

from cohorts import INPUT, read, write_cohort, write_study
from scan2marker.errors import StudyError
from scan2marker.evaluation.saved import predict
from scan2marker.features.feature_set import FeatureSet
from scan2marker.io.model_file import read_model
from scan2marker.study.models import MODELS
from scan2marker.study.selectors import SELECTORS
from scan2marker.workflow.prediction import plan_prediction

pytestmark = pytest.mark.workflow

JOINED = "rest.edges+rest.local_efficiency+lab"
OWN_MODEL = (
    "from sklearn.linear_model import LogisticRegression\nclass Own(LogisticRegression): ...\n"
)
SMALL = {
    "genetic": {"runs": 4, "population": 20, "generations": 4, "splits": 5},
    "robust": {"rounds": 5},
    "lasso": {"repeats": 1},
    "custom": {"estimator": "sklearn.feature_selection.SelectKBest", "parameters": {"k": 3}},
}
INPUTS = {"rest": INPUT | {"fisher_z": True}, "lab": {"kind": "table", "path": "lab.csv"}}
QUICK = {"folds": 3, "repeats": 1}


@pytest.fixture(scope="module")
def folder(tmp_path_factory, scan2marker):
    folder = tmp_path_factory.mktemp("pipelines")
    people = write_cohort(folder, 54)
    lab = pd.DataFrame(np.random.default_rng(0).random((54, 3)), people.participant_id, [*"uvw"])
    lab.mask(lab < 0.05).assign(group=people.group.to_numpy()).to_csv(folder / "lab.csv")
    (folder / "own.py").write_text(OWN_MODEL)
    every = {
        "outcome": {"column": "group", "positive": "patient"},
        "features": [JOINED],
        "selectors": [{name: SMALL.get(name, {})} for name in SELECTORS],
        "models": [{m: {"estimator": "own.py:Own"} if m == "custom" else {}} for m in MODELS],
        "covariates": ["age", "sex"],
        "site": "hospital",
        "external": {"far": {"hospital": "C"}},
        "subgroups": {"old": {"age": {"above": 45}}},
        "validation": QUICK,
    }
    stages = {"outcome": "stage", "features": ["rest.edges"], "selectors": ["lasso"]}
    stages |= {
        "models": ["svm_linear", {"custom": {"estimator": "own.py:Own"}}],
        "validation": {"leave_out": "hospital", "permutations": 3},
    }
    score = {"outcome": {"column": "score", "event": {"column": "group", "positive": "patient"}}}
    score |= {"features": ["rest.edges"], "confounds": ["age", "volumes"], "validation": QUICK}
    analyses = {"every": every, "stages": stages, "score": score}
    features = ["rest.clustering", "rest.betweenness", "rest.global"]
    scan2marker(
        write_study(folder, inputs=INPUTS, analyses=analyses, features=features), cwd=folder
    )
    return folder


def table(folder, name):
    return read(folder / "results" / "test" / f"{name}.tsv")


def model_file(folder, selector, model):
    return folder / f"results/test/analyses/every/models/{JOINED}__{selector}__{model}.json"


def test_every_selector_works_with_every_model(folder):
    auc = table(folder, "analyses/every/performance").query("metric == 'roc_auc'")
    assert set(auc.cohort) == {"training", "far", "training/old", "far/old"}
    nested = auc.query("role == 'pipeline' and cohort == 'training'")
    assert len(nested) == len(SELECTORS) * len(MODELS)
    assert nested.value.notna().all()
    assert nested.groupby("model").value.mean().min() > 0.7
    assert set(auc.query("role == 'baseline'").features) == {
        "baseline.base_rate",
        "baseline.covariates",
    }
    genetic = table(folder, "analyses/every/selection").query("selector == 'genetic'")
    assert set(genetic.feature) & {"r1", "r6"}
    differences = table(folder, "analyses/every/tables/comparisons")
    assert set(differences.baseline) == {"base_rate", "covariates", "all_features"}
    assert table(folder, "features/rest.betweenness").shape == (54, 9)


def test_three_classes_with_each_hospital_left_out(folder):
    rows = table(folder, "analyses/stages/predictions").query("selector == 'lasso'")
    people = pd.read_csv(folder / "participants.csv", dtype=str)
    assert set(rows.observed) == {"none", "mild", "severe"}
    assert rows.merge(people, on="participant_id").groupby("fold").hospital.nunique().tolist() == [
        1,
        1,
        1,
    ]
    assert (rows.predicted[rows.observed == "none"] == "none").mean() > 0.6


def test_an_event_that_goes_with_a_low_outcome(folder):
    rows = (
        table(folder, "analyses/score/performance").query("role == 'pipeline'").set_index("metric")
    )
    assert rows.value["roc_auc"] > 0.75
    assert rows.value["balanced_accuracy"] > 0.6


def new_people(folder, model):
    plan = plan_prediction(model, folder / "study.yaml")["predict"]
    work = folder / "results/test/work/features"
    return [FeatureSet.load(work / f"{name}.bundle") for name in plan["sets"]], plan["rows"]


@pytest.mark.parametrize(
    ("selector", "model"),
    [
        *(("correlation", m) for m in MODELS if m != "custom"),
        ("prevalence", "pls"),
        ("none", "knn"),
    ],
)
def test_a_saved_model_gives_the_same_scores(folder, selector, model):
    file = model_file(folder, selector, model)
    ours = pd.DataFrame(predict(read_model(file), *new_people(folder, file)))
    rows = table(folder, "analyses/every/predictions").query("protocol == 'external'")
    both = rows[(rows.selector == selector) & (rows.model == model) & (rows.features == JOINED)]
    both = both.merge(ours, on="participant_id")
    assert len(both) == 18
    np.testing.assert_allclose(both.score_x, both.score_y, atol=1e-10, rtol=0)
    np.testing.assert_allclose(both.probability_x, both.probability_y, atol=1e-10, rtol=0)
    assert both["flags"].str.contains("site is new").all()
    holds_rows = json.loads(file.read_text())["about"]["holds_training_rows"]
    assert holds_rows == (model in ("nn", "knn", "svm_rbf"))


def test_unlike_data_are_flagged_and_unfit_data_refused(folder, tmp_path):
    file = model_file(folder, "correlation", "ridge")
    sets, rows = new_people(folder, file)
    sets[0].values[0] *= 100
    flags = [row["flags"] for row in predict(read_model(file), sets, rows)]
    assert ["far from" in flag for flag in flags[:4]] == [True, False, False, False]
    sets[0].regions[0] = "other"
    with pytest.raises(StudyError, match="differ in other, r1"):
        predict(read_model(file), sets, rows)
    (tmp_path / "new.json").write_text(json.dumps(json.loads(file.read_text()) | {"version": 2}))
    with pytest.raises(StudyError, match="format version 2"):
        plan_prediction(tmp_path / "new.json", folder / "study.yaml")
    study = folder / "other.yaml"
    study.write_text(
        (folder / "study.yaml").read_text().replace("fisher_z: true", "fisher_z: false")
    )
    with pytest.raises(StudyError, match="trained with True"):
        plan_prediction(file, study)
