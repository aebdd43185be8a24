import numpy as np
import pytest
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.svm import SVC, SVR

from scan2marker.solvers.svm import fit_classifiers, fit_regressors


def fit_classifier(kernel, positive, costs, **options):
    return [part[0] for part in fit_classifiers(kernel, positive, costs, np.ones(1), **options)[:2]]


def draw(seed, metric):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rng.integers(12, 120), rng.integers(1, 40)))
    x[1] = x[0]
    y = x[:, 0] + rng.normal(size=len(x))
    costs = 10 ** rng.uniform(-2, 1) * rng.uniform(0.5, 2, len(x))
    return pairwise_kernels(x, metric=metric), y, costs


@pytest.mark.parametrize("metric", ["linear", "rbf"])
@pytest.mark.parametrize("seed", range(8))
def test_decision_values_equal_scikit_learns(seed, metric):
    kernel, y, costs = draw(seed, metric)
    positive = y > np.quantile(y, 0.7)
    beta, bias = fit_classifier(kernel, positive, costs, tolerance=1e-7)
    peer = SVC(kernel="precomputed", tol=1e-7).fit(kernel, positive, sample_weight=costs)
    np.testing.assert_allclose(kernel @ beta + bias, peer.decision_function(kernel), atol=1e-3)


@pytest.mark.parametrize("metric", ["linear", "rbf"])
@pytest.mark.parametrize("seed", range(8))
def test_regression_equals_scikit_learns(seed, metric):
    kernel, y, costs = draw(seed, metric)
    [beta], [bias], _ = fit_regressors(kernel, y, costs, np.ones(1), 0.1, tolerance=1e-7)
    peer = SVR(kernel="precomputed", tol=1e-7).fit(kernel, y, sample_weight=costs)
    np.testing.assert_allclose(kernel @ beta + bias, peer.predict(kernel), atol=1e-3)


@pytest.mark.parametrize("precision", [np.float32, np.float64])
def test_rising_costs_score_held_out_rows_as_separate_fits_would(precision):
    kernel, y, weights = draw(0, "rbf")
    used, costs = np.arange(len(y)) % 4 > 0, np.array([0.3, 1, 7])
    rough, inner = kernel.astype(precision), kernel[used][:, used]
    for peer, outcome, scores in (
        (SVC, y > 0, fit_classifiers(rough, y > 0, weights * used, costs, 1e-5)[2]),
        (SVR, y, fit_regressors(rough, y, weights * used, costs, 0.1, 1e-5)[2]),
    ):
        for cost, ours in zip(costs, scores, strict=True):
            fitted = peer(kernel="precomputed", C=cost, tol=1e-7)
            fitted.fit(inner, outcome[used], weights[used])
            score = fitted.predict if peer is SVR else fitted.decision_function
            np.testing.assert_allclose(ours, score(kernel[:, used]), atol=1e-3)


@pytest.mark.parametrize("positive", [True, False])
def test_one_class_is_always_predicted(positive):
    beta, bias = fit_classifier(np.eye(5), np.full(5, positive), np.ones(5))
    assert not beta.any()
    assert bias == (1 if positive else -1)


def test_rows_far_from_the_origin_give_the_same_decisions():
    x = np.random.default_rng(0).normal(size=(50, 3))
    decisions = []
    for kernel in (x @ x.T, (x + 1000) @ (x + 1000).T):
        beta, bias = fit_classifier(kernel, x[:, 0] > x[:, 1] ** 2, np.ones(50), tolerance=1e-6)
        decisions.append(kernel @ beta + bias)
    np.testing.assert_allclose(*decisions, atol=1e-4)
