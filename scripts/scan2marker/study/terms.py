"""Covariates and confounds: their block in the study file, and each participant's value."""

import re
from collections.abc import Mapping
from typing import Any

from scan2marker.errors import StudyError, nearest, some
from scan2marker.io.names import fold
from scan2marker.study.participants import Participants, value_key
from scan2marker.study.settings import Settings

MAX_LEVELS = 20
_DATE = re.compile(r"\d{1,4}([-/. ])(\d\d?|[a-z]{3,9})\1\d{2,4}\b|[a-z]{3,9} \d\d?, \d{4}", re.I)


class Term(Settings):
    """A covariate or a confound. A plain name will do."""

    column: str
    """A participants' column, or a quality measure such as `mean_fd` or `INPUT.mean_fd`."""
    reference: str | None = None
    """The value that gets no dummy; by default the first in the alphabet. Giving one makes a
    numeric column a category."""


def describe_term(
    term: Term, training: Participants, measures: dict[str, list[str]]
) -> dict[str, Any]:
    """A covariate's `levels`, the reference first, or the `input` whose measure it is."""
    column = term.column
    if not training.has(column):
        owners = [i for i, names in measures.items() for m in names if column in (m, f"{i}.{m}")]
        if len(owners) > 1:
            raise StudyError(f"several inputs have {column!r}. Write {owners[0]}.{column}.")
        if owners:
            return {"column": column, "levels": None, "input": owners[0]}
    levels = sorted({level for level in training.levels(column).values() if level}, key=fold)
    if training.ids and not levels:
        raise StudyError(f"{column!r} is empty for everybody to train on. Fill it in or remove it.")
    if term.reference is None:
        if training.is_numeric(column):
            return {"column": column, "levels": None, "input": None}
        if all(map(_DATE.match, levels)):
            raise StudyError(
                f"{column!r} holds dates, such as {levels[0]}. Put a number in their place, "
                "such as the age or the days since onset; or make each a category with `reference`."
            )
    if len(levels) > (most := min(MAX_LEVELS, max(2, len(training.ids) // 2))):
        raise StudyError(
            f"{column!r} holds text with {len(levels)} different values, such as "
            f"{some(levels, 3)}. Write plain numbers, or at most {most} categories."
        )
    if term.reference is not None:
        reference = value_key(term.reference)
        if reference not in map(value_key, levels):
            raise StudyError(
                f"{column!r} has no {term.reference!r}.{nearest(term.reference, levels)}"
            )
        levels.sort(key=lambda level: value_key(level) != reference)
    return {"column": column, "levels": levels, "input": None}


def term_values(term: dict[str, Any], people: Participants) -> dict[str, Mapping[str, Any]]:
    """Each participant's number or level of a described covariate; None where it is missing."""
    column = term["column"]
    if term["input"]:
        return {}
    if term["levels"] is None:
        return {column: people.known_numbers(column)}
    spelling = {value_key(level): level for level in term["levels"]}
    levels = people.levels(column).items()
    return {column: {i: level and spelling.get(value_key(level), level) for i, level in levels}}


def rows_to_score(
    people: Participants, values: Mapping[str, Mapping[str, Any]], site: str | None
) -> dict[str, dict[str, Any]]:
    """New people as a saved model takes them. `values` are the `term_values` of its terms."""
    sites = people.levels(site) if site and people.has(site) else {}
    return {
        name: {
            "participant": name,
            "site": sites.get(name),
            "terms": {column: cells[name] for column, cells in values.items()},
        }
        for name in people.ids
    }
