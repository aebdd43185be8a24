"""One or several feature sets, joined and put in the order of an analysis's rows."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from scan2marker.evaluation.design import Design
from scan2marker.features.connectomes import measure_graphs
from scan2marker.features.feature_set import FeatureSet


@dataclass
class Part:
    source: FeatureSet
    graph: dict[str, Any] | None = None
    """A `metric` and its settings, to compute from the edges that a fold selects from `source`."""


class Predictors:
    def __init__(self, parts: list[Part], ids: list[str], participants: list[str]) -> None:
        self.parts = parts
        self.starts = np.cumsum([0, *(len(part.source.columns) for part in parts)])
        self.width = int(self.starts[-1])
        rows = [_rows_of(part.source, ids, participants) for part in parts]
        self._graphs: dict[int, tuple[bytes, tuple[list[str], np.ndarray]]] = {}
        if len(parts) == 1:
            # Left on disk: a fold copies only what it needs.
            self._values, self._rows = np.ascontiguousarray(parts[0].source.values), rows[0]
        else:
            blocks = [part.source.values[own] for part, own in zip(parts, rows, strict=True)]
            self._values = np.ascontiguousarray(np.hstack([np.empty((len(ids), 0)), *blocks]))
            self._rows = np.arange(len(ids))

    @cached_property
    def names(self) -> list[str]:
        return [self._named(part, name) for part in self.parts for name in part.source.columns]

    @cached_property
    def region_names(self) -> list[str]:
        return [name for names in self._atlases.values() for name in names]

    @cached_property
    def ends(self) -> np.ndarray | None:
        """Each column's two places in `region_names`, or -1."""
        if not self._atlases:
            return None
        sizes = np.cumsum([0, *map(len, self._atlases.values())])
        offsets = dict(zip(self._atlases, sizes, strict=False))
        return np.concatenate(
            [
                np.full((len(source.columns), 2), -1)
                if source.ends is None
                else source.ends + offsets[tuple(source.regions)]
                for source in (part.source for part in self.parts)
            ]
        )

    @cached_property
    def _atlases(self) -> dict[tuple[str, ...], list[str]]:
        """Sets with the same regions share them."""
        parts = {tuple(p.source.regions): p for p in self.parts if p.source.ends is not None}
        if len(parts) == 1:
            return {regions: list(regions) for regions in parts}
        return {regions: [self._named(p, name) for name in regions] for regions, p in parts.items()}

    def stored(self, rows: np.ndarray) -> np.ndarray:
        """A copy of all columns, for selection."""
        return self._values[self._rows[rows]]

    def take(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """A copy of what a model gets when these columns are selected."""
        if any(part.graph for part in self.parts):
            return np.hstack([values[rows] for _, values in self._blocks(columns)])
        if len(columns) == self.width:
            return self.stored(rows)
        # By place in the flat array, which is twice as quick as by row and column.
        return self._values.take(self._rows[rows, np.newaxis] * self.width + columns)

    def taken_names(self, columns: np.ndarray) -> list[str]:
        if any(part.graph for part in self.parts):
            return [name for names, _ in self._blocks(columns) for name in names]
        return [self.names[column] for column in columns]

    def _blocks(self, columns: np.ndarray) -> list[tuple[list[str], np.ndarray]]:
        blocks = []
        for index, part in enumerate(self.parts):
            start, stop = self.starts[index : index + 2]
            own = columns[(start <= columns) & (columns < stop)]
            values = self._values[self._rows[:, np.newaxis], own]
            if part.graph is None:
                blocks.append(([self.names[column] for column in own], values))
                continue
            if self._graphs.get(index, [None])[0] != own.tobytes():
                # A missing region stays missing; any other edge outside the mask is no connection.
                edges = self._values[self._rows, start:stop] * 0
                edges[:, own - start] = values
                metric = part.graph["metric"]
                names, values = measure_graphs(edges, part.source.regions, metric, part.graph)
                self._graphs[index] = own.tobytes(), ([f"{metric}:{n}" for n in names], values)
            blocks.append(self._graphs[index][1])
        return blocks

    def _named(self, part: Part, name: str) -> str:
        return name if len(self.parts) == 1 else f"{part.source.name}:{name}"


def _rows_of(source: FeatureSet, ids: list[str], participants: list[str]) -> np.ndarray:
    row_of = {name: row for row, name in enumerate(source.row_ids)}
    return np.array([row_of[name] for name in (participants if source.labels is None else ids)])


def load_predictors(design: Design, parts: list[dict[str, Any]]) -> Predictors:
    """Each part has its feature set's `file`, and its `graph` or None."""
    loaded = [Part(FeatureSet.load(Path(part["file"])), part["graph"]) for part in parts]
    return Predictors(loaded, design.ids, design.participants)
