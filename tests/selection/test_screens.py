import numpy as np
import pytest
from scipy import stats

from scan2marker.selection import CorrelationSelector, PointBiserialSelector, PrevalenceSelector


@pytest.fixture
def x():
    return np.random.default_rng(0).normal(size=(60, 300))


@pytest.mark.parametrize("binary", [False, True])
def test_r_and_p_are_pearsons(x, binary):
    y = x[:, :5].sum(axis=1)
    y = y > 0 if binary else y
    selector = CorrelationSelector().fit(x, y)
    peer = stats.pearsonr(x, y[:, None].astype(float))
    np.testing.assert_allclose(selector.selection_.details["r"], peer.statistic, atol=1e-12)
    kept = np.where(peer.pvalue < 0.05, peer.pvalue, np.nan)
    np.testing.assert_allclose(selector.selection_.details["p"], kept, rtol=1e-8)
    assert (selector.get_support() == (peer.pvalue < 0.05)).all()


def test_three_classes_get_the_f_test(x):
    y = np.array(["a", "b", "c"])[np.digitize(x[:, 0], [-0.5, 1])]
    peer = stats.f_oneway(*(x[y == label] for label in "abc"))
    p = CorrelationSelector(alpha=1).fit(x, y).selection_.details["p"]
    np.testing.assert_allclose(p, peer.pvalue, rtol=1e-8)


def test_top_keeps_the_strongest_and_the_first_of_a_tie(x):
    x[:, 299] = x[:, 7]
    y = -x[:, 7] - 0.1 * x[:, 8]
    assert CorrelationSelector(top=1).fit(x, y).get_support(indices=True).tolist() == [7]
    assert CorrelationSelector(alpha=1, top=100).fit(x, y).get_support().sum() == 100


def test_prevalence_counts_rows_that_are_not_zero():
    x = np.array([[1, 0, 0, -1], [1, 2, 0, -1], [1, 3, 0, 0], [1, 0, 4, -1]])
    assert PrevalenceSelector().fit(x).get_support().tolist() == [True, True, False, True]
    assert PrevalenceSelector(1).fit(x).get_support().tolist() == [True, False, False, False]


def test_point_biserial_follows_the_papers_two_steps():
    rng = np.random.default_rng(1)
    y = np.arange(40) % 2
    sources = rng.normal(size=(40, 150)) + 0.7 * y[:, None]
    x = np.repeat(sources, 5, axis=1) * rng.choice([-1, 1], 750) + 0.35 * rng.normal(size=(40, 750))
    strength = np.abs([stats.pointbiserialr(y, column).statistic for column in x.T])
    similarity = np.abs(np.corrcoef(x.T))
    kept = []
    for j in np.argsort(-strength):
        if (similarity[j, kept] <= 0.9).all():
            kept.append(j)
    expected = sorted(j for j in kept if strength[j] > 0.25)
    assert 0 < len(expected) < (strength > 0.25).sum()
    assert PointBiserialSelector().fit(x, y).get_support(indices=True).tolist() == expected
