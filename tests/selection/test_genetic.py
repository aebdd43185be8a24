from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import auc, average_precision_score, precision_recall_curve
from sklearn.preprocessing import scale
from sklearn.svm import SVC

from scan2marker.selection import GeneticSelector
from scan2marker.selection.evolution import evolve
from scan2marker.selection.fitness import random_splits
from scan2marker.selection.genes import columns_of, genes_of, unpack
from scan2marker.selection.svm_area import precision_recall_area
from selection.planted import planted_regions, problem_of


def trapezoid(truth, scores):
    precision, recall, _ = precision_recall_curve(truth, scores)
    return auc(recall, precision)


def peer_area(selector, x, y, test):
    x = scale(x) / np.sqrt(x.shape[1]) if selector.scale else x
    svm = SVC(
        C=selector.cost,
        kernel=selector.kernel,
        gamma=1 if selector.scale else "auto",
        class_weight="balanced" if selector.balanced else None,
        tol=1e-6,
    )
    area = trapezoid if selector.area == "trapezoid" else average_precision_score
    labels = [1] if y.max() == 1 else np.unique(y)
    scores = [svm.fit(x[~test], y[~test] == k).decision_function(x[test]) for k in labels]
    return np.mean([area(y[test] == k, s) for k, s in zip(labels, scores, strict=True)])


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    "settings",
    [{}, {"scale": False, "balanced": False}, {"kernel": "rbf"}, {"cost": 5, "area": "step"}],
)
def test_fitness_equals_scikit_learns(settings, classes):
    problem, _ = planted_regions(0.8, 0, regions=70)
    rng = np.random.default_rng(0)
    if classes == 3:
        problem = replace(problem, y=problem.y * rng.integers(1, 3, 79), classes=3)
    selector = GeneticSelector(**settings)
    fitness = replace(selector.fitness(problem), tolerance=1e-5)
    masks = rng.permuted(np.arange(70) < np.array([[7], [9], [12], [20], [70]]), axis=1)
    tests = fitness.splits(4, rng)
    expected = [
        [peer_area(selector, problem.x[:, edges], problem.y, test) for test in tests]
        for edges in masks[:, problem.regions].all(axis=2)
    ]
    np.testing.assert_allclose(fitness.areas(masks, tests), expected, atol=1e-6)
    np.testing.assert_allclose(fitness.areas(masks, tests[:1]).T[0], np.array(expected).T[0], 1e-6)


@pytest.mark.parametrize(("classes", "cost"), [(2, 0.02), (2, 1), (3, 1), (2, 20)])
def test_fitness_of_many_rows_equals_scikit_learns(classes, cost):
    problem, _ = planted_regions(0.5, 1, subjects=230, regions=30, count=12)
    rng = np.random.default_rng(1)
    problem = replace(problem, y=problem.y * rng.integers(1, classes, 230), classes=classes)
    selector = GeneticSelector(cost=cost)
    fitness = replace(selector.fitness(problem), tolerance=1e-6)
    masks = rng.permuted(np.arange(30) < np.array([[6], [30], [9], [0]]), axis=1)
    tests = fitness.splits(2, rng)
    expected = [
        [peer_area(selector, problem.x[:, edges], problem.y, test) for test in tests]
        for edges in masks[:-1, problem.regions].all(axis=2)
    ]
    np.testing.assert_allclose(fitness.areas(masks, tests), [*expected, [0, 0]], atol=1e-3)


@pytest.mark.parametrize("seed", range(10))
def test_the_area_equals_scikit_learns_on_tied_scores(seed):
    rng = np.random.default_rng(seed)
    count = rng.integers(10, 60)
    positives, scores = rng.integers(1, count), rng.integers(5, size=64).astype(np.float32)
    truth = np.arange(count) < positives
    for smooth, peer in (True, trapezoid), (False, average_precision_score):
        ours = precision_recall_area(scores, positives, count, smooth)
        assert ours == pytest.approx(peer(truth, scores[:count]), abs=1e-6)


def test_masks_without_an_edge_that_varies_have_the_worst_fitness():
    problem, _ = planted_regions(1.0, 0, regions=6)
    problem.x[:, 0] = 0.1
    masks = np.array([[0] * 6, [0, 0, 1, 0, 0, 0], [1, 1, 0, 0, 0, 0], [1, 0, 1, 0, 0, 0]], bool)
    areas = GeneticSelector().fitness(problem).mean_areas(masks, 5, np.random.default_rng(0))
    assert (areas > 0).tolist() == [False, False, False, True]


def test_joined_sets_have_genes_for_regions_and_for_other_columns():
    regions = np.array([[0, 1], [2, 0], [1, 2], [1, 0], [2, 2], [-1, -1]])
    problem, _ = planted_regions(0.5, 0, regions=4, count=2)
    problem = replace(problem, regions=regions)
    mask = np.array([True, True, False, False, True])
    columns = columns_of(genes_of(problem), mask)
    assert columns.tolist() == [True, False, False, True, False, True]
    selector = GeneticSelector()
    fitness = selector.fitness(problem)
    tests = fitness.splits(1, np.random.default_rng(0))
    expected = peer_area(selector, problem.x[:, columns], problem.y, tests[0])
    assert fitness.areas(mask[None], tests)[0, 0] == pytest.approx(expected, abs=1e-6)


def test_splits_are_stratified_and_keep_groups_together():
    groups = np.arange(60) // 2
    problem = problem_of(np.zeros((60, 1)), groups < 9, groups=groups)
    tests = random_splits(problem, 0.33, 50, np.random.default_rng(0))
    assert (tests[:, ::2] == tests[:, 1::2]).all()
    assert set(tests[:, :18].sum(axis=1)) == {6}
    assert set(tests[:, 18:].sum(axis=1)) == {14}
    assert len(np.unique(tests, axis=0)) == 50


SEARCH = {"population": 300, "elites": 5, "density": 0.25, "tournament": 3}


@pytest.mark.parametrize("uniform", [False, True])
def test_the_search_finds_the_smallest_best_mask(uniform):
    wanted = [3, 63, 64, 100, 149]
    fitness, best, last = evolve(
        lambda masks: unpack(masks, 150)[:, wanted].mean(axis=1),
        np.ones(150, dtype=bool),
        np.random.default_rng(0),
        generations=60,
        mutation=0.1,
        uniform=uniform,
        **SEARCH,
    )
    assert np.flatnonzero(best[-1]).tolist() == wanted
    assert (np.diff(fitness) >= 0).all()
    assert (last[0] == best[-1]).all()


def test_mutation_switches_off_its_share_of_genes():
    def density(mutation):
        settings = SEARCH | {"population": 2000, "tournament": 1, "mutation": mutation}
        usable, rng = np.arange(200) >= 100, np.random.default_rng(0)
        last = evolve(
            lambda m: np.zeros(len(m)), usable, rng, generations=2, uniform=False, **settings
        )[2]
        assert not last[:, :100].any()
        return last[:, 100:].mean()

    assert density(0.0) == pytest.approx(0.25, abs=0.005)
    assert density(0.2) == pytest.approx(0.25 * 0.8**2, abs=0.005)


@pytest.mark.parametrize("seed", range(3))
def test_planted_regions_lead_the_ranking(seed):
    problem, truth = planted_regions(1.2, seed)
    selector = GeneticSelector(regions=problem.regions, random_state=0).fit(problem.x, problem.y)
    details, regions = selector.selection_.details, selector.selection_.regions
    assert np.isin(truth, details["ranking"][:10]).sum() >= 5
    assert regions.sum() == details["sizes"][details["areas"].round(6).argmax()]
    assert (selector.get_support() == regions[problem.regions].all(axis=1)).all()
    assert details["fitness"].shape == (selector.runs, selector.generations + 1)
    assert details["best_masks"].shape == (selector.generations + 1, 132)
    assert details["population"].shape == (selector.population, 132)


def test_planted_regions_beat_random_sets():
    problem, truth = planted_regions(1.2, 0, regions=40)
    fitness, rng = GeneticSelector().fitness(problem), np.random.default_rng(0)
    planted = fitness.mean_areas(np.isin(np.arange(40), truth)[None], 20, rng)[0]
    assert (fitness.random_areas(6, 200, rng) >= planted).mean() < 0.05


def test_top_fixes_the_number_of_regions():
    problem, _ = planted_regions(1.0, 0, regions=20)
    assert GeneticSelector(5, top=7).select(problem).columns.sum() == 21


def test_regions_of_the_wrong_shape_are_refused():
    problem, _ = planted_regions(1.0, 0, regions=10)
    with pytest.raises(ValueError, match="two region numbers"):
        GeneticSelector(regions=problem.regions.T).fit(problem.x, problem.y)
