"""Selection of regions by many genetic searches.

Wutzl et al. (2019), PLOS ONE 14(7):e0219683. Each run looks for the mask of regions whose edges
give an SVM the largest precision-recall area on one split of the rows. Regions are ranked by the
share of runs whose best mask holds them, and the top k with the largest mean area are kept.
"""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass

import numpy as np

from scan2marker.learning.problem import Problem
from scan2marker.selection.base import Replicate, ReplicatedSelector, Selection
from scan2marker.selection.columns import ranking
from scan2marker.selection.evolution import evolve
from scan2marker.selection.fitness import Fitness
from scan2marker.selection.genes import columns_of

EVERY_SIZE_UP_TO = 50
"""Beyond this, the sizes that are tried for k grow by a tenth."""


@dataclass(eq=False, repr=False)
class Genetic(ReplicatedSelector):
    """There is a gene for each column, unless `regions` gives two region numbers (from 0) for each
    column: the ends of an edge, or -1 for a column that is none. The other arguments are those of
    `genetic` in a study file.

    `selection_.details` has, over genes, `frequency`, `ranking` and `selected`; the mean `areas`
    of the top `sizes`; the best `fitness` by run and generation; and of the first run the
    `best_masks` by generation and the last `population`, best first.
    """

    name = "genetic"

    runs: int = 50
    population: int = 100
    generations: int = 20
    _: KW_ONLY
    elites: int = 5
    density: float = 0.25
    mutation: float = 0.1
    tournament: int = 3
    crossover: str = "one_point"
    test_share: float = 0.33
    kernel: str = "linear"
    cost: float = 1.0
    scale: bool = True
    balanced: bool = True
    area: str = "trapezoid"
    top: int | None = None
    splits: int = 50

    def fitness(self, problem: Problem) -> Fitness:
        """The scorer of masks under these settings."""
        return Fitness(
            problem, self.test_share, self.kernel, self.cost, self.scale, self.balanced, self.area
        )

    def replicates(self, problem: Problem) -> int:
        return self.runs

    def replicator(self, problem: Problem) -> Callable[[int], Replicate]:
        fitness = self.fitness(problem)

        def run(i: int) -> Replicate:
            rng = np.random.default_rng([problem.seed, 1, i])
            score = fitness.scorer(fitness.splits(1, rng))
            curve, best_masks, population = evolve(
                lambda masks: score(masks)[:, 0],
                fitness.genes.usable,
                rng,
                population=self.population,
                generations=self.generations,
                elites=self.elites,
                density=self.density,
                mutation=self.mutation,
                tournament=self.tournament,
                uniform=self.crossover == "uniform",
            )
            # Figures show one run, and all populations would fill the memory.
            shown = slice(None if i == 0 else 0)
            return {
                "mask": best_masks[-1].copy(),
                "fitness": curve,
                "best_masks": best_masks[shown].copy(),
                "population": population[shown].copy(),
            }

        return run

    def combine(self, problem: Problem, results: list[Replicate]) -> Selection:
        fitness = self.fitness(problem)
        genes = fitness.genes
        frequency = np.mean([result["mask"] for result in results], axis=0)
        order = ranking(np.where(genes.usable, frequency, -1))
        if self.top is None:
            sizes = _sizes(int(np.count_nonzero(frequency)))
        else:
            sizes = np.array([min(self.top, genes.usable.sum())])
        masks = np.argsort(order) < sizes[:, None]
        areas = fitness.mean_areas(masks, self.splits, np.random.default_rng([problem.seed, 2]))
        selected = masks[np.argmax(areas.round(6))]
        regions = len(genes.first_edge)
        details = {
            "frequency": frequency,
            "ranking": order,
            "selected": selected,
            "sizes": sizes,
            "areas": areas,
            "fitness": np.array([result["fitness"] for result in results]),
            "best_masks": results[0]["best_masks"],
            "population": results[0]["population"],
        }
        return Selection(
            columns_of(genes, selected), selected[:regions] if regions else None, details
        )


def _sizes(most: int) -> np.ndarray:
    sizes = [min(most, 1)]
    while (size := sizes[-1]) < most:
        sizes.append(min(size + (1 if size < EVERY_SIZE_UP_TO else size // 10), most))
    return np.array(sizes)
