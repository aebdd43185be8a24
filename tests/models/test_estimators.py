import pickle

import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score, r2_score
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import scan2marker.models
from models.problems import planted
from scan2marker.errors import StudyError
from scan2marker.models import PlsRegressor, RandomForestClassifier, SvmLinearClassifier
from scan2marker.models.registry import apply_model, fit_model
from scan2marker.selection import CarsSelector
from scan2marker.study.models import MODELS

ESTIMATORS = [getattr(scan2marker.models, title) for title in scan2marker.models.__all__]


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_scikit_learns_checks(estimator):
    check_estimator(estimator(), on_skip=None)


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_in_a_pipeline_on_unscaled_values(estimator):
    classify = hasattr(estimator, "decision_function")
    problem, _, _ = planted(80, 30, 2 * classify, noise=0.2)
    y = np.where(problem.y, "patient", "control") if classify else problem.y
    x = 1000 + problem.x * np.logspace(-3, 3, 30)
    pipeline = make_pipeline(CarsSelector(random_state=0), estimator())
    assert cross_val_score(pipeline, x, y, cv=3).mean() > (0.75 if classify else 0.5)


def test_every_model_is_an_estimator_with_the_same_defaults():
    assert {each.name for each in ESTIMATORS} == set(MODELS) - {"custom"}
    for estimator in ESTIMATORS:
        defaults = estimator().get_params()
        defaults.pop("random_state", None)
        assert defaults == MODELS[estimator.name]().model_dump()


@pytest.mark.parametrize("model", [PlsRegressor(components=0), RandomForestClassifier(features=3)])
def test_settings_out_of_bounds_are_refused(model):
    with pytest.raises(ValidationError, match=r"components|features"):
        model.fit(np.eye(4), [0, 1, 0, 1])


def test_a_custom_classifier_gets_balanced_weights_once():
    problem, fresh, _ = planted(60, 5, 2)
    peer = LogisticRegression(C=0.1, class_weight="balanced").fit(problem.x, problem.y)
    for parameters in ({"C": 0.1}, {"C": 0.1, "class_weight": "balanced"}):
        settings = {
            "estimator": "sklearn.linear_model.LogisticRegression",
            "parameters": parameters,
        }
        scores = apply_model(fit_model("custom", settings, problem), fresh)
        np.testing.assert_allclose(scores, peer.decision_function(fresh), atol=1e-8)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    "estimator", ["naive_bayes.GaussianNB", "neighbors.KNeighborsClassifier", "svm.LinearSVC"]
)
def test_custom_classifiers_of_each_kind_learn(estimator, classes):
    problem, fresh, truth = planted(90, 10, classes, noise=0.2)
    state = fit_model("custom", {"estimator": f"sklearn.{estimator}"}, problem)
    scores = apply_model(fit_model("custom", state["chosen"], problem), fresh)
    predicted = scores > 0 if classes == 2 else scores.argmax(axis=1)
    assert balanced_accuracy_score(truth, predicted) > 1 / classes + 0.2


def test_a_custom_classifier_never_predicts_a_class_that_it_did_not_see():
    problem, fresh, _ = planted(60, 5, 3)
    settings = {"estimator": "sklearn.linear_model.LogisticRegression"}
    scores = apply_model(fit_model("custom", settings, problem.rows(problem.y != 1)), fresh)
    assert set(scores.argmax(axis=1)) == {0, 2}


def test_a_custom_regressor_is_for_numbers_only():
    settings = MODELS["custom"](estimator="sklearn.linear_model.BayesianRidge").model_dump()
    problem, fresh, truth = planted(60, 10, 0, noise=0.2)
    assert r2_score(truth, apply_model(fit_model("custom", settings, problem), fresh)) > 0.6
    with pytest.raises(StudyError, match="is not a scikit-learn classifier"):
        fit_model("custom", settings, planted(20, 3, 2)[0])


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_a_pickled_linear_model_has_coefficients_in_the_units_of_x(classes):
    problem, _, _ = planted(60, 5, classes)
    x = pd.DataFrame(50 + problem.x * [1, 10, 100, 0.1, 0]).add_prefix("edge")
    model = (SvmLinearClassifier if classes else PlsRegressor)().fit(x, problem.y)
    model = pickle.loads(pickle.dumps(model))
    scores = model.decision_function(x) if classes else model.predict(x)
    by_hand = x.to_numpy() @ model.coef_.T + model.intercept_
    np.testing.assert_allclose(by_hand.squeeze(), scores, atol=1e-9)
    assert not hasattr(RandomForestClassifier().fit(x, x.edge0 > 50), "coef_")


@pytest.mark.parametrize("estimator", [SvmLinearClassifier, CarsSelector])
def test_missing_labels_and_groups_are_named(estimator):
    x, labels = np.eye(6), pd.Series(["a", "b", None, "a", "b", "a"])
    with pytest.raises(ValueError, match="whose y is missing"):
        estimator().fit(x, labels)
    with pytest.raises(ValueError, match="whose groups is missing"):
        estimator().fit(x, labels.fillna("b"), groups=labels)
