"""What every selector owes to scikit-learn and to the workflow."""

import inspect
import logging
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator

from scan2marker import selection
from scan2marker.selection import progress
from scan2marker.selection.registry import make_selector, selector_class
from scan2marker.study.selectors import SELECTORS
from selection.planted import connectomes, planted_edges, problem_of

SMALL = {
    "correlation": {},
    "cars": {"runs": 10},
    "genetic": {"runs": 5, "population": 20, "generations": 5, "splits": 5},
    "lasso": {"repeats": 2, "folds": 4},
    "ifs": {},
    "robust": {"rounds": 5, "folds": 4},
    "prevalence": {},
    "point_biserial": {},
}
VARIANTS = [*SMALL.items(), ("ifs", {"supervised": False})]
SUPERVISED = ["correlation", "genetic", "lasso", "ifs", "robust", "point_biserial"]


ESTIMATORS = {each.name: each for each in (getattr(selection, t) for t in selection.__all__)}


@pytest.mark.parametrize(
    ("name", "loaded"),
    [("none", []), ("prevalence", []), ("correlation", []), ("ifs", []), ("robust", ["numba"])],
)
def test_a_job_imports_only_what_its_selector_needs(name, loaded):
    code = (
        "import sys, scan2marker.evaluation.selecting, scan2marker.evaluation.fitting\n"
        "from scan2marker.selection.registry import make_selector\n"
        f"make_selector({name!r}, {{}})\n"
        "heavy = {'sklearn', 'scipy.stats', 'joblib', 'pydantic', 'pandas', 'numba'}\n"
        f"assert heavy & set(sys.modules) == set({loaded})"
    )
    subprocess.run(
        [sys.executable, "-c", code], cwd=Path(selection.__file__).parents[2], check=True
    )


@pytest.mark.parametrize("name", SELECTORS)
def test_settings_equal_the_estimators_arguments(name):
    arguments = inspect.signature(ESTIMATORS.get(name, selector_class(name))).parameters
    python_only = {"random_state", "regions", "n_jobs", "verbose"}
    ours = {key: value.default for key, value in arguments.items() if key not in python_only}
    fields = SELECTORS[name].model_fields
    assert ours == {
        key: inspect.Parameter.empty if field.is_required() else field.default
        for key, field in fields.items()
        if key != "env"
    }
    assert selector_class(name).name == name


@pytest.mark.parametrize(("name", "settings"), VARIANTS)
def test_estimator_checks(name, settings):
    check_estimator(ESTIMATORS[name](**settings), on_skip=None)


@pytest.mark.parametrize("name", SUPERVISED)
@pytest.mark.parametrize("task", ["binary", "multiclass", "regression"])
def test_each_task_finds_its_columns_and_no_constant_one(name, task):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(150, 30))
    x[:, [0, 9]] = 0.0, 0.1
    y = {
        "binary": np.where(x[:, 3] + x[:, 20] > 0.3, "MS", "control"),
        "multiclass": np.where(x[:, 3] > 0.4, 0, 1 + (x[:, 20] > 0)),
        "regression": x[:, 3] + x[:, 20] + 0.5 * rng.normal(size=150),
    }[task]
    x = x * 10.0 ** rng.integers(-6, 7, 30)
    selector = ESTIMATORS[name](**SMALL[name])
    selector.random_state = 0
    if task not in SELECTORS[name].tasks:
        with pytest.raises(ValueError, match="takes only these outcomes"):
            selector.fit(x, y)
        return
    support = selector.fit(x, y).get_support()
    assert support[[3, 20]].all()
    assert not support[[0, 9]].any()
    assert support.sum() < 25


@pytest.mark.parametrize(("name", "settings"), VARIANTS)
def test_degenerate_rows_give_a_mask_and_no_warning(name, settings, recwarn):
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(12, 5)), np.arange(12) % 2
    problems = [
        problem_of(np.full((12, 5), 0.1), y),
        problem_of(x[:, :1], y),
        problem_of(x[:2], y[:2]),
        problem_of(x, np.zeros(12)),
        problem_of(x, np.arange(12) == 0),
        problem_of(x, 2 * y, classes=3),
        problem_of(x, y, groups=np.zeros(12, dtype=int)),
        problem_of(x, y, groups=y),
        problem_of(np.column_stack([y, y, x]).astype(float), y),
    ]
    for problem in problems:
        before = problem.x.copy()
        columns = make_selector(name, settings).select(problem).columns
        assert (columns.dtype, columns.shape) == (bool, problem.x.shape[1:])
        assert (problem.x == before).all()
    assert not recwarn.list


@pytest.mark.parametrize("name", ["genetic", "robust"])
def test_shards_and_threads_change_nothing_but_the_seed_does(name):
    problem, _ = planted_edges(1.0, 0, regions=20)
    selector = ESTIMATORS[name](**SMALL[name])
    whole = selector.select(problem)
    shards = [*selector.shard(problem, range(1)), *selector.shard(problem, range(1, 5))]
    for other in selector.combine(problem, shards), selector.set_params(n_jobs=2).select(problem):
        np.testing.assert_equal(vars(other), vars(whole))
    with pytest.raises(AssertionError):
        np.testing.assert_equal(selector.select(replace(problem, seed=1)).details, whole.details)


@pytest.mark.parametrize(("name", "settings"), VARIANTS)
def test_noise_scores_at_chance_when_nested(name, settings):
    scores = []
    for seed in range(12):
        problem, _ = connectomes(60, 24, seed)
        selector = ESTIMATORS[name](**settings)
        if "random_state" in selector.get_params():
            selector.set_params(random_state=seed)
        pipeline = make_pipeline(selector, SVC(kernel="linear", class_weight="balanced"))
        scores.append(cross_val_score(pipeline, problem.x, problem.y, cv=3, scoring="roc_auc"))
    assert np.mean(scores) == pytest.approx(0.5, abs=0.09)


def test_the_same_noise_scores_high_when_selected_on_all_rows():
    problem, _ = connectomes(60, 24, 0)
    x = selection.CorrelationSelector().fit_transform(problem.x, problem.y)
    assert cross_val_score(SVC(kernel="linear"), x, problem.y, cv=3, scoring="roc_auc").mean() > 0.7


def test_an_empty_selection_predicts_the_base_rate():
    problem, _ = connectomes(40, 5, 0)
    table = pd.DataFrame(problem.x).add_prefix("edge")
    selector = selection.CorrelationSelector(alpha=1e-12).set_output(transform="pandas")
    assert list(selector.fit_transform(table, problem.y)) == ["nothing_selected"]
    assert not selector.get_support().any()
    assert cross_val_predict(make_pipeline(selector, SVC()), table, problem.y).all()


def test_settings_out_of_bounds_are_refused_by_name():
    problem, _ = connectomes(20, 5, 0)
    with pytest.raises(ValueError, match="folds"):
        selection.LassoSelector(folds=1).fit(problem.x, problem.y)
    with pytest.raises(ValueError, match="inconsistent numbers"):
        selection.LassoSelector().fit(problem.x, problem.y, groups=[1, 2])


def test_a_score_of_many_integers_is_a_regression():
    x = np.random.default_rng(0).normal(size=(80, 4))
    score = np.round(12 - 4 * x[:, 0]).astype(int)
    assert selection.CorrelationSelector().fit(x, score).selection_.details["r"][0] < -0.9


def test_numpy_numbers_from_a_grid_search_are_settings():
    problem, _ = planted_edges(2.0, 0, regions=10)
    selector = selection.IFSSelector(top=np.int64(3), fisher=np.float32(0.5))
    assert selector.fit_transform(problem.x, problem.y).shape == (79, 3)


def test_only_long_fits_report_progress(monkeypatch, caplog, capsys):
    problem, _ = connectomes(20, 5, 0)
    selector = selection.RobustSelector(**SMALL["robust"])
    with caplog.at_level(logging.INFO, "scan2marker"):
        monkeypatch.setattr(progress, "SECONDS_BETWEEN_REPORTS", np.inf)
        selector.select(problem)
        assert not caplog.messages
        monkeypatch.setattr(progress, "SECONDS_BETWEEN_REPORTS", 0)
        selector.select(problem)
    assert caplog.messages[-1] == "robust: 5 of 5 runs"
    selector.set_params(verbose=True).select(problem)
    assert "robust: 5 of 5 runs" in capsys.readouterr().err
