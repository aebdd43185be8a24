"""How well an SVM does with a mask of genes: the area under its precision-recall curve on rows
that it was not fitted on. With more than two classes, the mean over each class against the rest."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from scan2marker.learning.problem import Problem
from scan2marker.selection.columns import blocks, unit_columns
from scan2marker.selection.genes import genes_of, pack
from scan2marker.selection.linear_area import fill_linear_areas
from scan2marker.selection.svm_area import TILE, Tasks, fill_areas, room_for
from scan2marker.solvers.lanes import aligned_zeros, padded
from scan2marker.solvers.svm import TOLERANCE

SPLITS_AT_ONCE = 1000
MANY_ROWS = 200
"""From here on, a scaled linear SVM is quicker without its kernel."""


def random_splits(
    problem: Problem, share: float, count: int, rng: np.random.Generator
) -> np.ndarray:
    """Masks of test rows, each with that share of the groups of every class.

    A group counts for the rarest class in it. A class with two groups or more is on both sides.
    """
    _, group_of_row = np.unique(problem.groups, return_inverse=True)
    codes = problem.y.astype(np.int64)
    rarity = np.bincount(codes)[codes] * problem.classes + codes
    stratum = np.full(group_of_row.max() + 1, rarity.max())
    np.minimum.at(stratum, group_of_row, rarity)
    tested = np.zeros((count, len(stratum)), dtype=bool)
    for level in np.unique(stratum):
        members = np.flatnonzero(stratum == level)
        taken = min(max(round(share * len(members)), 1), len(members) - 1)
        hand = np.arange(len(members)) < taken
        tested[:, members] = rng.permuted(np.tile(hand, (count, 1)), axis=1)
    return tested[:, group_of_row]


@dataclass
class Fitness:
    """The settings are those of `Genetic`, whose `fitness` method makes one."""

    problem: Problem
    test_share: float
    kernel: str
    cost: float
    scale: bool
    balanced: bool
    area: str
    tolerance: float = TOLERANCE

    def __post_init__(self) -> None:
        self.genes = genes_of(self.problem)
        x = self.problem.x
        self._table = aligned_zeros((x.shape[1], padded(len(x))))
        for block in blocks(x.shape[1], len(x)):
            # An SVM ignores the means, and without them single precision is enough.
            part = x[:, block]
            part = unit_columns(part) * np.sqrt(len(x)) if self.scale else part - part.mean(axis=0)
            self._table[block, : len(x)] = part.T

    def areas(self, masks: np.ndarray, tests: np.ndarray) -> np.ndarray:
        """Masks by splits, for boolean masks over the genes and over the test rows."""
        if masks.shape[1:] != self.genes.usable.shape or tests.shape[1:] != self.problem.y.shape:
            raise ValueError(
                f"Masks must have {len(self.genes.usable)} genes and tests "
                f"{len(self.problem.y)} rows, not shapes {masks.shape} and {tests.shape}."
            )
        return self.scorer(tests)(pack(masks))

    def mean_areas(self, masks: np.ndarray, splits: int, rng: np.random.Generator) -> np.ndarray:
        """Each mask's mean area over random splits, the same ones for all."""
        total = np.zeros(len(masks))
        for done in range(0, splits, SPLITS_AT_ONCE):
            count = min(SPLITS_AT_ONCE, splits - done)
            total += self.areas(masks, self.splits(count, rng)).sum(axis=1)
        return total / splits

    def random_areas(self, size: int, count: int, rng: np.random.Generator) -> np.ndarray:
        """The areas of `count` random sets of `size` genes, each on a split of its own."""
        usable = np.flatnonzero(self.genes.usable)
        areas = np.empty(count)
        for i in range(count):
            mask = np.zeros((1, len(self.genes.usable)), dtype=bool)
            mask[0, rng.choice(usable, size, replace=False)] = True
            areas[i] = self.mean_areas(mask, 1, rng)[0]
        return areas

    def splits(self, count: int, rng: np.random.Generator) -> np.ndarray:
        return random_splits(self.problem, self.test_share, count, rng)

    def scorer(self, tests: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        """The function from packed masks to their areas on these splits."""
        tasks = self._tasks(tests)
        trapezoid, contrasts = self.area == "trapezoid", len(tasks.counts) // len(tests)
        options: list[Any] = [trapezoid, self.tolerance]
        fill = fill_linear_areas
        if self.kernel == "rbf" or not self.scale or len(self.problem.y) < MANY_ROWS:
            trained = np.flatnonzero(~tests.all(axis=0)).astype(np.uint32)
            rows = np.pad(trained, (0, -len(trained) % TILE), mode="edge")
            room = room_for(self._table.shape[1])
            fill, options = fill_areas, [*options, self.scale, self.kernel == "rbf", rows, room]

        def score(masks: np.ndarray) -> np.ndarray:
            areas = np.zeros((len(masks), len(tasks.counts)))
            fill(self._table, self.genes, masks, tasks, *options, areas)
            if contrasts == 1:
                return areas
            return areas.reshape(len(masks), len(tests), contrasts).mean(axis=2)

        return score

    def _tasks(self, tests: np.ndarray) -> Tasks:
        y, classes = self.problem.y, self.problem.classes
        members = y == (np.arange(classes) if classes > 2 else np.ones(1))[:, None]
        positive = np.tile(members, (len(tests), 1))
        tested = np.repeat(tests, len(members), axis=0)
        sides = np.stack([positive & ~tested, ~positive & ~tested])
        sizes = sides.sum(axis=2, keepdims=True)
        weights = sizes.sum(axis=0) / (2 * np.maximum(sizes, 1)) if self.balanced else 1.0
        costs = self.cost * weights * sides
        # Most rows end at their bound, so the solver starts there and needs half the steps.
        sums = costs.sum(axis=2, keepdims=True)
        start = costs * np.divide(sums.min(axis=0), sums, where=sums > 0, out=np.zeros_like(sums))
        start /= max(self.cost, 1)

        vectors = aligned_zeros((4, len(positive), self._table.shape[1]))
        vectors[:, :, : len(y)] = (
            1.0 * sides[0] - sides[1],
            -costs[1],
            costs[0],
            start[0] - start[1],
        )
        order = np.argsort(np.where(tested, ~positive, 2), axis=1, kind="stable")
        counts = np.column_stack([(positive & tested).sum(axis=1), tested.sum(axis=1)])
        target, lower, upper, beta = vectors
        return Tasks(target, lower, upper, beta, np.ascontiguousarray(order), counts)
