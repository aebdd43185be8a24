from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from sklearn.feature_selection import f_classif
from sklearn.metrics import mutual_info_score

from scan2marker.selection import IFSSelector, RobustSelector, ifs
from scan2marker.selection.lasso import Lasso
from selection.planted import connectomes, planted_edges, problem_of


def power_series(graph):
    step = 0.9 / np.abs(np.linalg.eigvalsh(graph)).max() * graph
    term, scores = np.ones(len(graph)), 0
    for _ in range(400):
        term = step @ term
        scores += term
    return scores


@pytest.mark.parametrize("classes", [2, 3])
def test_supervised_scores_equal_the_power_series(classes):
    rng = np.random.default_rng(0)
    y = rng.integers(classes, size=70)
    x = rng.lognormal(size=(70, 50)) + y[:, None] * rng.random(50)
    bins = np.digitize(stats.zscore(x), stats.norm.ppf([0.25, 0.5, 0.75]).round(4))
    parts = f_classif(x, y)[0], np.array([mutual_info_score(y, b) for b in bins.T]), x.std(axis=0)
    s = sum(w * part / part.max() for w, part in zip((0.5, 0.3, 0.2), parts, strict=True))
    selector = IFSSelector(fisher=0.5, information=0.3, spread=0.2, top=5).fit(x, y)
    expected = power_series(np.outer(s, s))
    np.testing.assert_allclose(selector.selection_.details["scores"], expected, rtol=1e-8)
    assert set(selector.get_support(indices=True)) == set(np.argsort(-expected)[:5])


@pytest.mark.parametrize("alpha", [0, 0.5, 1])
@pytest.mark.parametrize("memory", [0, 1 << 30])
def test_unsupervised_scores_equal_the_power_series(alpha, memory, monkeypatch):
    monkeypatch.setattr(ifs, "GRAPH_BLOCK", 32)
    monkeypatch.setattr(ifs, "GRAPH_BYTES", memory)
    rng = np.random.default_rng(0)
    x = (rng.normal(size=(30, 100)) + rng.normal(size=(30, 1))).round() * rng.lognormal(size=100)
    sigma = x.std(axis=0) / x.std(axis=0).max()
    distinct = 1 - np.abs(stats.spearmanr(x).statistic)
    expected = power_series(alpha * np.maximum.outer(sigma, sigma) + (1 - alpha) * distinct)
    selector = IFSSelector(supervised=False, alpha=alpha).fit(np.column_stack([x, np.ones(30)]))
    np.testing.assert_allclose(selector.selection_.details["scores"], [*expected, 0], rtol=1e-4)
    assert set(selector.get_support(indices=True)) == set(np.argsort(-expected)[:10])


def test_the_default_count_is_the_f_tests_discoveries():
    problem, _ = planted_edges(1.2, 0)
    found = (stats.false_discovery_control(f_classif(problem.x, problem.y)[1]) <= 0.1).sum()
    assert IFSSelector().select(problem).columns.sum() == found > 0


def test_robust_recovers_most_planted_edges_with_few_false():
    true, false = [], []
    for seed in range(4):
        problem, truth = planted_edges(1.2, seed)
        columns = RobustSelector().select(problem).columns
        true.append(columns[truth].sum())
        false.append(columns.sum() - true[-1])
    assert np.mean(true) >= 7
    assert np.mean(false) <= 2


def test_robust_keeps_next_to_nothing_of_noise():
    kept = [
        RobustSelector().select(connectomes(40, 40, seed)[0]).columns.sum() for seed in range(9)
    ]
    assert np.median(kept) == 0


@pytest.mark.parametrize(("rounds", "left_out"), [(100, 1), (5, 4)])
def test_rounds_leave_out_whole_groups_each_once(rounds, left_out, monkeypatch):
    problem, _ = planted_edges(1.0, 0, subjects=60, regions=10)
    problem = replace(problem, groups=np.arange(60) // 3 * 7)
    seen = []
    select = Lasso.select
    monkeypatch.setattr(Lasso, "select", lambda s, p: seen.append(p.groups) or select(s, p))
    RobustSelector(rounds=rounds).select(problem)
    missing = [set(problem.groups) - set(groups) for groups in seen]
    assert {len(groups) for groups in seen} == {60 - 3 * left_out}
    assert sorted(group for part in missing for group in part) == sorted(set(problem.groups))


def test_both_methods_must_pass_half_of_the_rounds():
    lasso = [[1, 1, 1, 0], [1, 1, 1, 0], [1, 1, 0, 1], [0, 1, 0, 1]]
    other = [[0, 1, 1, 1], [1, 0, 1, 1], [1, 0, 1, 1], [1, 0, 1, 1]]
    results = [
        {"lasso": np.bool_(a), "ifs": np.bool_(b)} for a, b in zip(lasso, other, strict=True)
    ]
    selection = RobustSelector().combine(problem_of(np.eye(4), [0, 0, 1, 1]), results)
    assert selection.columns.tolist() == [True, False, False, False]
