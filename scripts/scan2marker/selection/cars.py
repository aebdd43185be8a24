"""Competitive adaptive reweighted sampling (Li 2009, doi:10.1016/j.aca.2009.06.046).

From S_1, the p features that pass the correlation screen, for run i of N:

1. Fit PLS on S_i, standardised, in a random share of the people. A weight is |coefficient|.
2. Keep the round(p exp(-k i)) largest weights, with k = ln(p / 2) / (N - 1).
3. Draw p times with replacement, in proportion to weight. The features drawn are S_(i+1).

The result is the S_i with the least cross-validated error, at its best number of components.
"""

from dataclasses import dataclass

import numpy as np

from scan2marker.learning.folds import assign_folds
from scan2marker.learning.problem import Problem
from scan2marker.selection.base import Selection, Selector
from scan2marker.selection.columns import unit_columns
from scan2marker.selection.correlation import Correlation
from scan2marker.solvers.compiled import compiled
from scan2marker.solvers.pls import COLUMNS, VECTORISED, add, dot, pls_path
from scan2marker.solvers.targets import row_weights, targets

# Columns have length 1, so a smaller sum of squares among some of the rows is rounding.
CONSTANT = 1e-24


@dataclass(eq=False, repr=False)
class Cars(Selector):
    """Screen at p < `alpha`, then let the features compete in `runs` PLS fits.

    The subset depends on the seed, so judge a feature by how often it is selected.
    """

    name = "cars"

    alpha: float = 0.05
    runs: int = 50
    folds: int = 5
    components: int = 2
    sample: float = 0.9

    def select(self, problem: Problem) -> Selection:
        """In the details, `survived` counts each column's runs, and `rmse` is each run's error."""
        screen = Correlation(self.alpha).select(problem)
        screened = np.flatnonzero(screen.columns)
        survived, rmse = np.zeros(len(screen.columns), dtype=np.int64), np.full(self.runs, np.nan)
        if len(screened):
            rng = np.random.default_rng(problem.seed)
            fold = assign_folds(problem.y, problem.classes, problem.groups, self.folds, rng)
            people, person = np.unique(problem.groups, return_inverse=True)
            survived[screened], rmse = _compete(
                _padded(unit_columns(problem.x[:, screened]).T),
                _padded(targets(problem))[0],
                _padded(row_weights(problem, fold != np.arange(-1, fold.max() + 1)[:, None])),
                fold,
                person,
                max(round(self.sample * len(people)), 2),
                self.runs,
                self.components,
                rng,
            )
        details = screen.details | {"survived": survived, "rmse": rmse}
        return Selection(survived > np.argmin(rmse), details=details)


def _padded(lines: np.ndarray) -> np.ndarray:
    """With zeros up to a whole number of vectors, so that no loop ends one element at a time."""
    padded = np.zeros((len(lines), -(-lines.shape[1] // 16) * 16))
    padded[:, : lines.shape[1]] = lines
    return padded


@compiled
def _compete(
    columns: np.ndarray,
    target: np.ndarray,
    all_weights: np.ndarray,
    fold: np.ndarray,
    person: np.ndarray,
    sampled: int,
    runs: int,
    components: int,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """`all_weights` has the weights of all rows first, then those without each fold."""
    features, rows, weights = len(columns), len(fold), all_weights[0]
    decay = np.log(features / 2) / (runs - 1)
    subset, scaled = np.arange(features), np.empty_like(columns)
    survived, rmse = np.zeros(features, dtype=np.int64), np.empty(runs)
    previous_size, error = 0, 0.0
    for run in range(runs):
        size = len(subset)
        for feature in subset:
            survived[feature] += 1
        # Subsets are nested, so one of the same size is the same one.
        if size != previous_size:
            squares = np.zeros(components)
            for held_out, training in enumerate(all_weights[1:]):
                _standardise(columns, subset, training, scaled)
                fitted, _ = pls_path(scaled[:size], COLUMNS, target, training, components)
                for i in range(rows):
                    if fold[i] == held_out:
                        for a in range(components):
                            squares[a] += weights[i] * (fitted[a, i] - target[i]) ** 2
            previous_size, error = size, np.sqrt(squares.min() / rows)
        rmse[run] = error
        if size > 1:
            training = _sample_people(weights, person, sampled, rng)
            _standardise(columns, subset, training, scaled)
            _, duals = pls_path(scaled[:size], COLUMNS, target, training, components)
            importance = np.empty(size)
            for j in range(size):
                importance[j] = abs(dot(scaled[j], duals[components - 1]))
            keep = round(features * np.exp(-decay * (run + 1)))
            subset = _draw_features(subset, importance, keep, features, rng)
    return survived, rmse


@compiled(fastmath=VECTORISED)
def _standardise(
    columns: np.ndarray, subset: np.ndarray, weights: np.ndarray, scaled: np.ndarray
) -> None:
    """Fill the first rows of `scaled` with the subset, centred and scaled under these weights."""
    total = max(add(weights), CONSTANT)
    for j, feature in enumerate(subset):
        mean, squares = dot(weights, columns[feature]) / total, 0.0
        for i in range(len(weights)):
            squares += weights[i] * (columns[feature, i] - mean) ** 2
        scale = 1 / np.sqrt(squares) if squares > CONSTANT else 0.0
        for i in range(len(weights)):
            scaled[j, i] = (columns[feature, i] - mean) * scale


@compiled
def _sample_people(
    weights: np.ndarray, person: np.ndarray, sampled: int, rng: np.random.Generator
) -> np.ndarray:
    """The weights, with 0 for the rows of all but `sampled` random people (Floyd's algorithm)."""
    people = person.max() + 1
    left_out = np.zeros(people, dtype=np.bool_)
    for last in range(sampled, people):
        pick = int(rng.random() * (last + 1))
        left_out[last if left_out[pick] else pick] = True
    training = np.zeros(len(weights))
    for i in range(len(person)):
        training[i] = 0.0 if left_out[person[i]] else weights[i]
    return training


@compiled
def _draw_features(
    subset: np.ndarray, importance: np.ndarray, keep: int, draws: int, rng: np.random.Generator
) -> np.ndarray:
    # Plain loops, because numpy's sorting and masking take numba seconds to compile.
    least = _least_kept(importance, keep) if keep < len(subset) else 0.0
    tied, total, bounds = keep, 0.0, np.empty(len(subset))
    for weight in importance:
        tied -= weight > least
    for j, weight in enumerate(importance):
        tied -= weight == least
        total += weight if weight > least or (weight == least and tied >= 0) else 0.0
        bounds[j] = total
    if total == 0:
        return subset
    points, picks = np.empty(draws), np.zeros(draws, dtype=np.int64)
    for draw in range(draws):
        points[draw] = rng.random() * total
    # All draws are bisected in step and without branches, so that none waits for another.
    span = len(bounds)
    while span > 1:
        half = span // 2
        for draw in range(draws):
            picks[draw] += half * (bounds[np.uint64(picks[draw] + half - 1)] <= points[draw])
        span -= half
    drawn = np.zeros(len(subset), dtype=np.bool_)
    for pick in picks:
        drawn[pick] = True
    size = 0
    for j in range(len(subset)):
        subset[size] = subset[j]
        size += drawn[j]
    return subset[:size]


@compiled
def _least_kept(importance: np.ndarray, keep: int) -> float:
    """A bound that the `keep` largest reach, by bisection on bits, which sort as the values do."""
    bits, found = importance.view(np.int64), 0
    for place in range(62, -1, -1):
        trial, count = found | (1 << place), 0
        for j in range(len(bits)):
            count += bits[j] >= trial
        if count >= keep:
            found = trial
        if count == keep:
            break
    return np.int64(found).view(np.float64)
