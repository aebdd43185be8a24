"""The participants' columns that a cohort table describes."""

from collections.abc import Sequence
from typing import Any

from scan2marker.errors import StudyError
from scan2marker.io.names import fold
from scan2marker.study.participants import Participants
from scan2marker.study.roster import SITE_COLUMNS
from scan2marker.study.terms import Term, describe_term, term_values

USUAL = ("age", "sex", "gender", "handedness", "education", "diagnosis", "group", *SITE_COLUMNS)


def demographics(
    people: Participants, asked: Sequence[str] = (), also: Sequence[str] = ()
) -> dict[str, Any]:
    """Each column's number or category by id. Only a column that is `asked` for must be sound."""
    columns: dict[str, Any] = {}
    for column in {fold(name): name for name in (*USUAL, *also, *asked)}.values():
        try:
            if column in asked or people.has(column):
                columns |= term_values(describe_term(Term(column=column), people, {}), people)
        except StudyError:
            if column in asked:
                raise
    return columns
