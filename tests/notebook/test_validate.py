import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.svm import SVC

from cohorts import read, write_cohort, write_study
from scan2marker import Model, StudyError, validate

QUICK = {"validation": {"folds": 3, "repeats": 1}}


@pytest.fixture
def data():
    rng, ids = np.random.default_rng(0), [f"{number:03}" for number in range(48)]
    people = pd.DataFrame({"dx": ["MS", "HC"] * 24, "age": rng.normal(40, 9, 48)}, ids)
    X = pd.DataFrame(rng.normal(size=(48, 6)), ids, ["mean", "Mean", "c", "d", "e", "f"])
    X["mean"] += 3 * (people.dx == "MS")
    X.iloc[::7, 2] = np.nan
    return X, people


def headline(result):
    return result.performance.query("metric == @result.metric and role == 'pipeline'").value.item()


@pytest.mark.workflow
def test_the_numbers_and_models_are_the_workflows(tmp_path, scan2marker):
    people = write_cohort(tmp_path).set_index("participant_id")
    settings = {
        "outcome": {"column": "group", "positive": "patient"},
        "selectors": [{"genetic": {"runs": 3, "population": 10, "generations": 2}}],
        "models": ["svm_linear"],
        "covariates": ["sex"],
        "external": {"C": {"hospital": "C"}},
        "validation": {"folds": 3, "repeats": 2, "permutations": 3},
    }
    scan2marker(write_study(tmp_path, settings), cwd=tmp_path)
    folder = tmp_path / "results/test"
    X = read(folder / "features/rest.edges.tsv").set_index("participant_id")
    result = validate(X[::-1], people, **settings)
    numbers, folder = ["value", "ci_low", "ci_high", "p_value"], folder / "analyses/main"
    expected = read(folder / "performance.tsv")[numbers]
    np.testing.assert_allclose(result.performance[numbers].astype(float), expected, atol=1e-9)
    assert list(result.selection.feature) == list(read(folder / "selection.tsv").feature)

    ours = result.models["genetic", "svm_linear"]
    theirs = Model.load(folder / "models/rest.edges__genetic__svm_linear.json")
    pd.testing.assert_frame_equal(theirs.predict(X, people), ours.predict(X, people))
    ours.save(tmp_path / "own.json")
    X.join(people.sex).to_csv(tmp_path / "new.csv")
    scan2marker("predict", "own.json", "new.csv", cwd=tmp_path)
    [scored] = tmp_path.rglob("predictions/own.tsv")
    np.testing.assert_allclose(read(scored).score, ours.predict(X, people).score)


def test_each_way_of_giving_the_same_data_has_the_same_result(data):
    X, people = data
    is_ms = people.dx == "MS"
    expected = headline(validate(X, people.dx, positive="MS", **QUICK))
    assert expected > 0.9
    for features, y, more in [
        (X, people.dx.astype("category")[::-1], {"positive": "MS"}),
        (X.astype("Float64"), is_ms, {}),
        (X.astype(object).fillna(np.inf), is_ms * 1.0, {}),
        (X.to_numpy(), is_ms * 1, {}),
        (X, list(people.dx), {"positive": "MS"}),
        (X.assign(dx=is_ms), people, {"outcome": "dx", "positive": "MS"}),
    ]:
        assert headline(validate(features, y, **more, **QUICK)) == expected


def test_plain_arrays_and_each_task(data):
    x = data[0].to_numpy()
    stages = np.array(["low", "middle", "high"])[np.digitize(x[:, 0], [0.5, 2.5])]
    assert headline(validate(x, stages, models="lda", **QUICK)) > 0.7
    result = validate(x, np.round(3 * x[:, 0] + 3 * x[:, 1]).astype(int), **QUICK)
    assert (result.metric, headline(result) > 0.9) == ("r2", True)
    assert result.models["none", "ridge"].predict(x[:4]).shape[0] == 4


def test_a_persons_scans_stay_together_and_missing_outcomes_are_told(data):
    X, people = data
    people = people.assign(who=np.arange(48) // 2, dx=np.repeat(["MS", "HC"] * 12, 2))
    people.loc["000", "dx"] = None
    result = validate(X, people, outcome="dx", positive="MS", group="who", **QUICK)
    folds = result.predictions.join(people.who, on="participant_id").groupby("who").fold
    assert (folds.nunique() == 1).all()
    assert list(result.tables["left_out"].participant_id) == ["000"]
    assert "left out" in repr(result)


def test_a_model_survives_files_and_matches_columns_by_name(data, tmp_path):
    X, people = data
    custom = {"custom": {"estimator": "sklearn.svm.SVC", "parameters": {"class_weight": None}}}
    external = {"old": {"age": {"above": 48}}}
    settings = {"covariates": "age", "external": external, "models": ["knn", custom]} | QUICK
    result = pickle.loads(
        pickle.dumps(validate(X, people, outcome="dx", positive="MS", **settings))
    )
    [model] = result.models.values()
    model.save(tmp_path / "model.json")
    expected = result.predictions.query("cohort == 'old' and model == 'knn'")
    new = X.join(people).loc[expected.participant_id].iloc[:, ::-1]
    scored = Model.load(tmp_path / "model.json").predict(new)
    np.testing.assert_allclose(scored.probability, expected.probability)
    for table, message in (X, "needs the columns .*age"), (new.drop(columns="d"), "lacks .*: d"):
        with pytest.raises(StudyError, match=message):
            model.predict(table)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda X, p: (X, p.dx, {}), "Say which is `positive`"),
        (lambda X, p: (X, p.dx, {"positive": "MSS"}), "Did you mean 'MS'"),
        (lambda X, p: (X, p, {}), "Name the one to predict"),
        (lambda X, p: (X, p, {"outcome": "ag"}), "Did you mean 'age'"),
        (lambda X, p: (X.assign(sex="F"), p.age, {}), "these columns do not: sex"),
        (lambda X, p: (X.to_numpy()[1:], p.age, {}), "47 rows and y has 48"),
        (lambda X, p: (X, p.age.reset_index(drop=True), {}), "lacks these rows"),
        (lambda X, p: (pd.concat([X, X]), pd.concat([p.age, p.age]), {}), "index has repeats"),
        (lambda X, p: (X[["c", "c"]], p.age, {}), "more than one column c"),
        (lambda X, p: (np.zeros((48, 3, 3)), p.age, {}), "must be a table"),
        (lambda X, p: (X[[]], p.age, {}), "X is empty"),
        (lambda X, p: (p[["age"]], p.age, {}), "no column but"),
        (lambda X, p: (X[:6], p.age, {}), "only 6 people"),
        (lambda X, p: (X, p.age, {"model": "pls"}), "Did you mean 'models'"),
        (lambda X, p: (X, p.age, {"models": "lda"}), "cannot take a numeric outcome"),
        (lambda X, p: (X, p.age, {"models": [SVC()]}), "object of type SVC"),
        (lambda X, p: (X, p.age, {"group": p.dx}), "Name a column"),
        (lambda X, p: (X, p.age, {"selectors": {"lasso": {"folds": 1}}}), "lasso.folds"),
        (lambda X, p: (X, p.age, {"published": "song2018"}), "needs the workflow"),
    ],
)
def test_mistakes_are_named(data, change, message):
    X, y, settings = change(*data)
    with pytest.raises(StudyError, match=message):
        validate(X, y, **settings)
