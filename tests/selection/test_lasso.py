from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import Lasso, LassoCV, lasso_path
from sklearn.preprocessing import scale

from scan2marker.learning.folds import assign_folds
from scan2marker.selection import LassoSelector
from scan2marker.selection.columns import unit_columns, varying
from scan2marker.solvers.lasso import lasso_paths
from scan2marker.solvers.lasso_descent import held_out_errors
from scan2marker.solvers.lasso_design import design_of
from selection.planted import planted_edges, problem_of

KINDS = {
    "plain": lambda x, rng: x,
    "tied": lambda x, rng: 1.0 * (x > 0),
    "rare": lambda x, rng: 1.0 * (x > 1.3),
    "constant": lambda x, rng: np.where(np.arange(x.shape[1]) % 2, 0.1, x),
    "duplicated": lambda x, rng: repeated(x, rng) * rng.choice([-2, 1, 3], x.shape[1]),
    "nearly duplicated": lambda x, rng: repeated(x, rng) + 10 ** rng.uniform(-9, -2) * x,
    "of rank three": lambda x, rng: x[:, :3] @ rng.normal(size=(3, x.shape[1])),
    "zero-inflated": lambda x, rng: (x > 1) * rng.lognormal(size=x.shape),
    "with equal rows, far from zero": lambda x, rng: x[rng.integers(0, len(x), len(x))] + 1e6,
}


def repeated(x, rng):
    return x[:, rng.integers(0, x.shape[1] // 4, x.shape[1])]


def solve(x, y, train, smallest=0.01):
    """Unit columns and target, the grid, and coefficients as paths by columns by penalties."""
    z, y = unit_columns(x), unit_columns(y[:, None])[:, 0]
    grid = np.abs(y @ z).max() * np.geomspace(1, smallest, 20)
    design = design_of(np.ascontiguousarray(x), np.flatnonzero(varying(x)))
    count = len(train)
    paths = lasso_paths(design, np.tile(y, (count, 1)), train, np.tile(grid, (count, 1)), count)
    betas = [[paths.coefficients(k, g, x.shape[1]) for g in range(20)] for k in range(count)]
    return z, y, grid, np.transpose(betas, (0, 2, 1))


@pytest.mark.parametrize("shape", [(40, 300), (120, 25)])
def test_paths_equal_scikit_learns(shape):
    rng = np.random.default_rng(0)
    x = rng.normal(size=shape) + rng.normal(size=(shape[0], 1))
    train = rng.random((3, len(x))) < 0.9
    z, y, grid, betas = solve(x, x[:, 0] - x[:, 1] + rng.normal(size=len(x)), train)
    for rows, beta in zip(train, betas, strict=True):
        centred = z[rows] - z[rows].mean(axis=0), y[rows] - y[rows].mean()
        peer = lasso_path(*centred, alphas=grid / rows.sum(), tol=1e-11, max_iter=10**6)[1]
        np.testing.assert_allclose(beta, peer, atol=5e-5)


@pytest.mark.parametrize("kind", KINDS)
def test_optimality_conditions_hold_on_columns_that_are(kind):
    for seed in range(30):
        rng = np.random.default_rng(seed)
        n, width = rng.integers(6, 60), rng.integers(8, 200)
        x = KINDS[kind](rng.normal(size=(n, width)), rng)
        y = np.arange(n) % 2.0 if seed % 3 else rng.normal(size=n)
        train = rng.random((14, n)) < 0.85
        train[0] = train[:, 0] = True
        z, y, grid, betas = solve(x, y, train, 0.01 if seed % 5 else 1e-4)
        for rows, beta in zip(train, betas, strict=True):
            centred = z[rows] - z[rows].mean(axis=0)
            pull = centred.T @ (y[rows, None] - centred @ beta)
            breach = np.where(beta != 0, np.abs(pull - grid * np.sign(beta)), np.abs(pull) - grid)
            assert breach.max() < 1e-5
            assert not beta[~varying(x)].any()


def test_the_search_equals_lasso_cv_on_the_same_folds_of_groups():
    problem, _ = planted_edges(1.0, 0, subjects=80, regions=16)
    order = np.argsort(problem.y, kind="stable")
    problem = replace(problem.rows(order), groups=np.arange(80) // 2)
    rng = np.random.default_rng(problem.seed)
    splits = []
    for _ in range(3):
        fold = assign_folds(problem.y, 2, problem.groups, 5, rng)
        splits += [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in range(5)]
    peer = LassoCV(eps=0.01, cv=splits, tol=1e-9, max_iter=10**6).fit(scale(problem.x), problem.y)
    ours = LassoSelector(3, 5).select(problem)
    np.testing.assert_allclose(ours.details["penalties"], peer.alphas_, rtol=1e-5)
    np.testing.assert_allclose(ours.details["errors"], peer.mse_path_.mean(axis=1), rtol=1e-4)
    np.testing.assert_allclose(ours.details["coefficients"], peer.coef_, atol=1e-5)
    assert (ours.columns == (peer.coef_ != 0)).all()


def test_copies_of_a_person_do_not_make_noise_look_predictive():
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(40, 300)).repeat(3, axis=0), (np.arange(40) % 2).repeat(3)
    leaky = LassoSelector(random_state=0).fit(x, y)
    grouped = LassoSelector(random_state=0).fit(x, y, groups=np.arange(120) // 3)
    assert leaky.selection_.details["errors"].min() < 0.05
    assert grouped.selection_.details["errors"].min() > 0.15


def test_of_equal_columns_the_first_is_kept():
    problem, _ = planted_edges(1.5, 0, regions=12)
    alone = LassoSelector().select(problem).columns
    twice = LassoSelector().select(problem_of(np.tile(problem.x, 2), problem.y)).columns
    assert twice.tolist() == [*alone, *np.zeros_like(alone)]


@pytest.mark.parametrize("kind", KINDS)
def test_descent_gives_the_exact_paths_errors_on_columns_that_are(kind):
    rng = np.random.default_rng(0)
    x = KINDS[kind](rng.normal(size=(210, 230)), rng)
    x[:, 5] = np.arange(210) == 0
    y = unit_columns((x[:, :3].sum(axis=1) / x[:, :3].std() + rng.normal(size=210))[:, None]).T
    train = np.arange(210) % 5 != np.arange(5)[:, None]
    grid = np.abs(y @ unit_columns(x)).max() * np.geomspace(1, 0.03, 40)
    design = design_of(np.ascontiguousarray(x), np.flatnonzero(varying(x)))
    paths = design, np.tile(y, (5, 1)), train, np.tile(grid, (5, 1))
    exact = lasso_paths(*paths, 0).errors.sum(axis=0)
    np.testing.assert_allclose(held_out_errors(*paths)[0], exact, rtol=5e-3)


@pytest.mark.parametrize("classes", [2, 3])
def test_a_large_search_chooses_scikit_learns_coefficients(classes):
    problem, _ = planted_edges(0.8, 1, subjects=220, regions=40)
    y = problem.y * (1 + np.arange(220) % (classes - 1))
    ours = LassoSelector(1).select(problem_of(problem.x, y, classes)).details
    penalty = ours["penalties"][np.nanargmin(ours["errors"])]
    targets = y if classes == 2 else np.eye(3)[y.astype(int)]
    expected = Lasso(penalty, tol=1e-10, max_iter=10**5).fit(scale(problem.x), targets).coef_
    assert expected.any()
    np.testing.assert_allclose(ours["coefficients"], expected, atol=1e-5)


@pytest.mark.parametrize("effect", [0.0, 0.6])
def test_a_large_search_stops_early_with_the_same_choice(effect):
    problem, _ = planted_edges(effect, 0, subjects=240, regions=30)
    short, full = (LassoSelector(2, rise=rise).select(problem) for rise in (0.05, None))
    assert np.isnan(short.details["errors"][-1])
    assert np.isfinite(full.details["errors"]).all()
    assert np.nanargmin(short.details["errors"]) == np.argmin(full.details["errors"])
    assert (short.columns == full.columns).all()
