from dataclasses import replace

import numpy as np
import pytest
from sklearn.covariance import ledoit_wolf_shrinkage
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import Ridge
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.svm import SVC, SVR
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from sklearn.utils.class_weight import compute_sample_weight

from models.problems import planted
from scan2marker.learning.problem import Problem
from scan2marker.models import svm_rbf
from scan2marker.models.knn import NEIGHBOURS
from scan2marker.models.random_forest import bootstraps
from scan2marker.models.registry import apply_model, fit_model
from scan2marker.models.tuning import held_out_masks
from scan2marker.solvers.neighbours import votes
from scan2marker.solvers.products import products

SHAPES = [(70, 8), (40, 150)]


def svc_scores(x, positive, weights, fresh, **options):
    """With every row at a bound, a range of biases is optimal. LIBSVM's is the middle, unless
    rounding leaves one row just short of its bound; ours always is."""
    peer = SVC(**options).fit(x, positive, weights)
    shares = np.zeros(len(x))
    shares[peer.support_] = np.abs(peer.dual_coef_[0]) / (peer.C * weights[peer.support_])
    if (np.abs(shares - shares.round()) > 1e-6).any():
        return peer.decision_function(fresh)
    residuals, rises = 2.0 * positive - 1 - peer.decision_function(x), positive == (shares < 0.5)
    return peer.decision_function(fresh) + (residuals[rises].max() + residuals[~rises].min()) / 2


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("classes", [0, 2, 3])
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_svm_scores(shape, classes, kernel):
    problem, fresh, _ = planted(*shape, classes)
    x, y = problem.x, problem.y
    settings = {"cost": 0.5} | ({"gamma": 2.0} if kernel == "rbf" else {})
    ours = apply_model(fit_model(f"svm_{kernel}", settings, problem), fresh)
    options = {"kernel": kernel, "C": 0.5, "gamma": 2 / shape[1], "tol": 1e-8}
    if classes:
        weights = compute_sample_weight("balanced", y)
        each = [svc_scores(x, y == c, weights, fresh, **options) for c in set(y)]
        expected = each[1] if classes == 2 else np.column_stack(each)
    else:
        ours = (ours - y.mean()) / y.std()
        expected = SVR(**options).fit(x, (y - y.mean()) / y.std()).predict(fresh)
    np.testing.assert_allclose(ours, expected, atol=0.01)


@pytest.mark.parametrize("name", ["svm_linear", "svm_rbf"])
def test_a_low_cost_does_not_put_everyone_in_one_class(name):
    for seed in range(20):
        problem, _, _ = planted(30 + seed, 20, 2, seed=seed)
        scores = apply_model(fit_model(name, {"cost": 1e-3}, problem), problem.x)
        assert 0.1 < np.mean(scores > 0) < 0.9


def test_a_tuned_linear_svm_on_thousands_of_features():
    problem, fresh, _ = planted(50, 5000, 2)
    state = fit_model("svm_linear", {}, problem)
    peer = SVC(kernel="linear", C=state["chosen"]["cost"], class_weight="balanced", tol=1e-8)
    expected = peer.fit(problem.x, problem.y).decision_function(fresh)
    np.testing.assert_allclose(apply_model(state, fresh), expected, atol=0.005)


@pytest.mark.parametrize("seed", range(3))
def test_svm_tuning_finds_the_least_balanced_brier_score(seed):
    problem, _, _ = planted(80, 6, 2, scans=2, seed=seed)
    x, y = problem.x, problem.y
    folds = [(np.flatnonzero(~mask), np.flatnonzero(mask)) for mask in held_out_masks(problem)]

    def brier(cost, gamma):
        scores = np.empty(len(y))
        for train, test in folds:
            known = x[train], y[train] == 1, compute_sample_weight("balanced", y[train])
            scores[test] = svc_scores(*known, x[test], C=cost, gamma=gamma / 6)
        errors = (np.clip((1 + scores) / 2, 0, 1) - y) ** 2
        return errors[y == 0].mean() + errors[y == 1].mean()

    least = min(brier(cost, gamma) for cost in svm_rbf.COSTS for gamma in svm_rbf.GAMMAS)
    assert brier(**fit_model("svm_rbf", {}, problem)["chosen"]) == pytest.approx(least, abs=1e-3)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("classes", [0, 2, 3])
@pytest.mark.parametrize(("name", "k"), [("nn", 1), ("knn", 7)])
def test_neighbour_votes(shape, classes, name, k):
    problem, fresh, _ = planted(*shape, classes)
    ours = apply_model(fit_model(name, {"neighbours": k} if k > 1 else {}, problem), fresh)
    if classes:
        shares = KNeighborsClassifier(k).fit(problem.x, problem.y).predict_proba(fresh)
        shares /= np.bincount(problem.y.astype(int))
        expected = 2 * shares / shares.sum(axis=1, keepdims=True) - 1
        expected = expected[:, 1] if classes == 2 else expected
    else:
        expected = KNeighborsRegressor(k).fit(problem.x, problem.y).predict(fresh)
    np.testing.assert_allclose(ours, expected, atol=1e-12)


def test_tied_neighbours_all_vote():
    x, y = np.repeat([[-1.0], [1.0]], 4, axis=0), np.array([1.0, 2, 3, 6, 10, 20, 30, 60])
    state = fit_model("nn", {}, Problem(x, y, 0, np.arange(8), 0))
    np.testing.assert_allclose(apply_model(state, np.array([[-1], [0], [0.3]])), [3, 16.5, 30])


def test_neighbours_too_close_for_single_precision_are_told_apart():
    rng = np.random.default_rng(0)
    x = np.repeat(rng.normal(size=(4, 300)), 15, axis=0) + 1e-4 * rng.normal(size=(60, 300))
    y, fresh = rng.normal(size=60), x[::3] + 0.5 * rng.normal(size=(20, 300))
    state = fit_model("knn", {"neighbours": 3}, Problem(x, y, 0, np.arange(60), 0))
    nearest = np.argsort(((fresh[:, None] - x) ** 2).sum(axis=2), axis=1)[:, :3]
    np.testing.assert_allclose(apply_model(state, fresh), y[nearest].mean(axis=1))


@pytest.mark.parametrize("shape", [(1, 1), (33, 70), (70, 500)])
def test_products_in_single_precision(shape):
    x = np.random.default_rng(0).normal(size=shape)
    for left in x, x[:5].copy():
        ours = products(left, x)
        expected = np.zeros(ours.shape)
        expected[: len(left), : len(x)] = left @ x.T
        np.testing.assert_allclose(ours, expected, atol=1e-6 * shape[1])


@pytest.mark.parametrize("cost", [16, 2000])
def test_svms_of_many_sorted_rows_at_a_high_cost(cost):
    problem, fresh, _ = planted(400, 4, 2, noise=1.0)
    problem = problem.rows(np.argsort(problem.y))
    for kernel, c in ("linear", cost / 40), ("rbf", cost):
        settings = {"cost": c} | ({"gamma": 0.25} if kernel == "rbf" else {})
        ours = apply_model(fit_model(f"svm_{kernel}", settings, problem), fresh)
        peer = SVC(kernel=kernel, C=c, gamma=1 / 16, class_weight="balanced", tol=1e-5)
        expected = peer.fit(problem.x, problem.y).decision_function(fresh)
        np.testing.assert_allclose(ours, expected, atol=0.02, rtol=0.02)


@pytest.mark.parametrize("alpha", [1e-6, 1.0, 1e4])
def test_a_large_ridge_with_repeated_rows(alpha):
    problem, fresh, _ = planted(400, 3200, 0)
    problem.x[1] = problem.x[0]
    ours = apply_model(fit_model("ridge", {"alpha": alpha}, problem), fresh)
    expected = Ridge(alpha).fit(problem.x, problem.y).predict(fresh)
    np.testing.assert_allclose(ours, expected, atol=1e-3 * problem.y.std())


@pytest.mark.parametrize("features", [3, 40, 3000])
def test_every_tied_neighbour_votes_in_coarse_data(features):
    rng = np.random.default_rng(0)
    counts, y = rng.random((90, features)) < min(0.5, 4 / features), rng.normal(size=90)
    x, steps = 0.7 * counts - 0.31, (counts != counts[:, None]).sum(axis=2)
    sizes = np.array([20, 7, 2, 1])
    np.fill_diagonal(steps, features + 1)
    voting = [steps <= np.sort(steps)[:, [size - 1]] for size in sizes]
    ours = votes(x, x, y[None], np.ones(90), sizes, np.arange(90))[:, 0]
    np.testing.assert_allclose(ours, [each @ y / each.sum(axis=1) for each in voting], atol=1e-12)


def test_neighbours_are_tuned_by_leaving_out_each_person():
    problem, _, _ = planted(45, 5, 0, scans=3)
    x, y, counts = problem.x, problem.y, NEIGHBOURS[NEIGHBOURS <= 22]
    folds = list(LeaveOneGroupOut().split(x, y, problem.groups))
    errors = [
        np.mean((cross_val_predict(KNeighborsRegressor(k), x, y, cv=folds) - y) ** 2)
        for k in counts
    ]
    assert fit_model("knn", {}, problem)["neighbours"] == counts[np.argmin(errors)]


@pytest.mark.parametrize(("shape", "shrinkage"), [((70, 8), 0), ((70, 8), 0.3), ((40, 150), 0.3)])
@pytest.mark.parametrize("classes", [2, 3])
def test_lda_scores(shape, shrinkage, classes):
    problem, fresh, _ = planted(*shape, classes)
    ours = apply_model(fit_model("lda", {"shrinkage": shrinkage}, problem), fresh)
    peer = LinearDiscriminantAnalysis("lsqr", shrinkage, priors=np.full(classes, 1 / classes))
    expected = peer.fit(problem.x, problem.y).decision_function(fresh)
    np.testing.assert_allclose(ours, expected + (classes > 2) * np.log(classes), atol=1e-6)


@pytest.mark.parametrize("features", [8, 150])
def test_lda_shrinks_as_ledoit_and_wolf(features):
    x, y = planted(40, features, 2)[0].x, np.arange(40) % 2
    residuals = x - np.array([x[y == c].mean(axis=0) for c in (0, 1)])[y]
    chosen = fit_model("lda", {}, Problem(x, y * 1.0, 2, np.arange(40), 0))["chosen"]
    assert chosen["shrinkage"] == pytest.approx(ledoit_wolf_shrinkage(residuals))


@pytest.mark.parametrize("classes", [0, 2, 3])
@pytest.mark.parametrize("decimals", [1, 5])
def test_a_tree_is_scikit_learns_on_the_same_bootstrap(classes, decimals):
    # Nodes are kept large: in small ones several splits tie, and either tree may take any.
    problem, fresh, _ = planted(600, 5, classes, noise=1.5)
    problem = replace(problem, x=problem.x.round(decimals))
    state = fit_model("random_forest", {"trees": 1, "features": 1.0, "min_split": 60}, problem)
    (bag,) = bootstraps(problem, 1, np.random.default_rng(problem.seed))
    peer = (DecisionTreeClassifier if classes else DecisionTreeRegressor)(min_samples_split=60)
    peer.fit(problem.x, problem.y, bag)
    expected = 2 * peer.predict_proba(fresh) - 1 if classes else peer.predict(fresh)
    assert len(state["left"]) == peer.tree_.node_count > 10
    np.testing.assert_allclose(
        apply_model(state, fresh), expected[:, 1] if classes == 2 else expected, atol=1e-10
    )


def test_a_forest_differs_from_scikit_learns_no_more_than_that_does_between_seeds():
    problem, fresh, _ = planted(80, 12, 0)
    ours = apply_model(fit_model("random_forest", {"trees": 2000, "min_split": 2}, problem), fresh)
    first, second = (
        RandomForestRegressor(300, max_features="sqrt", random_state=seed)
        .fit(problem.x, problem.y)
        .predict(fresh)
        for seed in (0, 1)
    )
    assert np.mean((ours - first) ** 2) < np.mean((second - first) ** 2)


def test_bootstraps_draw_whole_people_and_balance_classes():
    problem, _, _ = planted(90, 2, 2, scans=3)
    bags = bootstraps(problem, 2000, np.random.default_rng(0))
    assert np.ptp(bags.reshape(2000, 30, 3), axis=2).max() == 0
    assert bags[:, problem.y == 1].sum() / bags.sum() == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize(("key", "value"), [("left", 0), ("left", 10**6), ("feature", 5)])
def test_a_damaged_forest_is_refused(key, value):
    problem, fresh, _ = planted(30, 5, 2)
    state = fit_model("random_forest", {}, problem)
    state[key][0] = value
    with pytest.raises(ValueError, match="damaged"):
        apply_model(state, fresh)
