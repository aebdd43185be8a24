"""Demographics by group: the first table of a paper."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from scan2marker.evaluation.design import Design
from scan2marker.io.results import Row

OPPOSITES = str.maketrans("<>≤≥=", "≥≤><≠")
FIRST = "characteristic"
Groups = dict[str, list[str]]


def side_names(outcome: str, classes: list[str], event: str | None) -> list[str]:
    """The classes, or the two sides of the event. A bare number would say nothing."""
    named = [f"{outcome} {name}" if name[-1].isdigit() else name for name in classes]
    return named or [_opposite(str(event)), str(event)]


def _opposite(event: str) -> str:
    signs = re.findall(r"[<>≤≥=]| or ", event)
    return event.translate(OPPOSITES) if len(signs) == 1 else f"not ({event})"


def groups_of(design: Design, outcome: str, event: str | None) -> Groups:
    """The rows of each class, or each side of the event, in each cohort."""
    truth, groups = design.truth, {}
    labels = side_names(outcome, design.classes, event)
    for code, cohort in enumerate(["training", *design.external]):
        sides: dict[str, Any] = {"all": True}
        if truth is not None:
            sides = {label: truth == k for k, label in enumerate(labels)}
            sides[f"{event} unknown"] = np.isnan(truth)
        for label, members in sides.items():
            if len(rows := np.flatnonzero((design.cohort == code) & members)):
                name = f"{cohort}: {label}" if design.external else label
                groups[name] = [design.ids[row] for row in rows]
    return groups


def cohort_rows(
    groups: Groups, columns: Mapping[str, Mapping[str, Any]], owners: Mapping[str, str]
) -> Iterator[Row]:
    """`owners` has the participant of each row that is a lesion."""
    people = {name: {owners.get(i, i) for i in ids} for name, ids in groups.items()}
    yield {FIRST: "n"} | {name: str(len(ids)) for name, ids in groups.items()}
    if any(len(people[name]) < len(ids) for name, ids in groups.items()):
        yield {FIRST: "participants"} | {name: str(len(ids)) for name, ids in people.items()}
    for column, cells in columns.items():
        known = {
            name: [v for i in ids if (v := cells.get(i, cells.get(owners.get(i, i)))) is not None]
            for name, ids in groups.items()
        }
        levels = sorted({value for values in known.values() for value in values})
        if len(levels) > 2 and not isinstance(levels[0], str):
            yield {FIRST: f"{column}, mean ± SD"} | {n: _spread(v) for n, v in known.items()}
        else:
            for level in levels:
                label = level if isinstance(level, str) else f"{level:g}"
                shares = {name: _share(values, level) for name, values in known.items()}
                yield {FIRST: f"{column}: {label}, n (%)"} | shares
        missing = {name: len(ids) - len(known[name]) for name, ids in groups.items()}
        if levels and any(missing.values()):
            yield {FIRST: f"{column}: missing, n"} | {n: str(v) for n, v in missing.items()}


def _spread(values: list[float]) -> str | None:
    if len(values) < 2:
        return f"{values[0]:g}" if values else None
    spread = float(np.std(values, ddof=1))
    digits = max(1, 1 - int(np.floor(np.log10(spread or 1))))
    return f"{np.mean(values):.{digits}f} ± {spread:.{digits}f}".replace("-", "−")


def _share(values: list[Any], level: Any) -> str | None:
    return f"{values.count(level)} ({values.count(level) / len(values):.0%})" if values else None
