"""What every selector is. `estimators` makes scikit-learn's selectors of them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from scan2marker.learning.problem import Problem
from scan2marker.selection.progress import Progress

Replicate = dict[str, np.ndarray]


@dataclass(frozen=True)
class Selection:
    columns: np.ndarray
    """A mask over the columns. It may be all False."""
    regions: np.ndarray | None = None
    """A mask over the regions, from a selector that chooses regions."""
    details: dict[str, np.ndarray] = field(default_factory=dict)
    """Plain arrays for figures."""


class Selector(ABC):
    """A dataclass whose fields are the settings of its `name` in a study file."""

    name: ClassVar[str]
    supervised = True
    """Whether it reads the outcome."""
    verbose = False
    """Print the progress of a long fit, which otherwise goes to the `scan2marker` logger."""

    @abstractmethod
    def select(self, problem: Problem) -> Selection:
        """Choose columns. Nothing is validated, and all randomness comes from `problem.seed`."""


class ReplicatedSelector(Selector):
    """A selector made of independent runs, which may be spread over threads or jobs."""

    @abstractmethod
    def replicates(self, problem: Problem) -> int:
        """How many runs there are."""

    @abstractmethod
    def replicator(self, problem: Problem) -> Callable[[int], Replicate]:
        """Prepare what the runs share, and return the function that makes run number i."""

    @abstractmethod
    def combine(self, problem: Problem, results: list[Replicate]) -> Selection:
        """The selection, from all runs in order."""

    def select(self, problem: Problem) -> Selection:
        return self.combine(problem, self.shard(problem, range(self.replicates(problem))))

    def shard(self, problem: Problem, runs: range) -> list[Replicate]:
        """Some of the runs, with a report of progress every few seconds."""
        results = []
        report = Progress(self.name, len(runs), "runs", self.verbose)
        for result in self._map(self.replicator(problem), runs):
            results.append(result)
            report(len(results))
        return results

    def _map(self, run: Callable[[int], Replicate], runs: range) -> Iterator[Replicate]:
        return map(run, runs)
