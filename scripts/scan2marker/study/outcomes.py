"""What an analysis predicts: its block in the study file, and each participant's value."""

from collections.abc import Mapping
from typing import Literal, Self

from pydantic import Field, model_validator

from scan2marker.errors import StudyError, some
from scan2marker.study.conditions import Range, Values
from scan2marker.study.participants import Participants, value_key
from scan2marker.study.settings import Settings

MAX_CLASSES = 10


class Event(Range):
    """A yes-or-no event that a regression's predictions should foretell, such as GOS ≥ 3."""

    column: str
    """The participants' column that defines it."""
    positive: Values | None = None
    """The values that are the event, instead of bounds."""
    cutoff: Literal["youden", "accuracy"] = "youden"
    """What the cut-off maximises in the training rows: sensitivity + specificity, or accuracy."""

    @model_validator(mode="after")
    def _is_defined_once(self) -> Self:
        if self.is_bounded == (self.positive is not None):
            raise ValueError("give either `positive` or a bound such as `at_least`")
        return self

    def described(self) -> str:
        condition = f"= {' or '.join(self.positive)}" if self.positive else self.in_words()
        return f"{self.column} {condition}"


class Outcome(Settings):
    """What to predict. Without `positive`, a numeric column is a regression and a text column has
    a class for each value."""

    column: str
    """The participants' column."""
    positive: Values | None = None
    """The values of the positive class."""
    negative: Values | None = None
    """The values of the negative class, needed when the column has three or more. Other rows are
    left out."""
    names: dict[str, str] = Field(default_factory=dict)
    """What the results call each value, such as `{0: control, 1: MS}`. Giving names makes a
    numeric column a set of classes."""
    event: Event | None = None
    """For a regression: an event for which a cut-off is learnt and class metrics are given."""

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        if self.negative and not self.positive:
            raise ValueError("`negative` needs `positive`")
        if self.event and (self.positive or self.names):
            raise ValueError("`event` is for a regression; remove it, or `positive` and `names`")
        return self

    def class_names(self, classes: list[list[str]]) -> list[str]:
        """From the values of each class."""
        named = {value_key(value): name for value, name in self.names.items()}
        names = [
            " or ".join(dict.fromkeys(named.get(value_key(value), value) for value in values))
            for values in classes
        ]
        if len(set(names)) < len(names):
            raise StudyError("`names` gives two classes one name. Give each its own.")
        return names


def outcome_values(
    outcome: Outcome, everybody: Participants, people: Participants
) -> tuple[list[str], Mapping[str, float | None]]:
    """The classes' names, if any, and each row's number or class code."""
    column = outcome.column
    levels = people.levels(column)
    values = sorted({level for level in levels.values() if level is not None})
    everybody.having(column, list(outcome.names))
    if outcome.positive:
        return _two_classes(outcome, everybody, levels)
    if len(values) == 2:
        raise StudyError(f"{column!r} has two values, {some(values)}. Say which is `positive`.")
    if not outcome.names and people.is_numeric(column):
        return [], people.known_numbers(column)
    if outcome.event or not 2 < len(values) <= MAX_CLASSES:
        raise StudyError(
            f"{column!r} holds text, with {len(values)} values: {some(values)}. A regression needs "
            f"numbers, and there may be 2 to {MAX_CLASSES} classes; choose with `positive`."
        )
    codes = {i: None if level is None else values.index(level) for i, level in levels.items()}
    return outcome.class_names([[value] for value in values]), codes


def _two_classes(
    outcome: Outcome, everybody: Participants, levels: dict[str, str | None]
) -> tuple[list[str], dict[str, int | None]]:
    column, positives = outcome.column, outcome.positive or []
    positive = everybody.having(column, positives)
    others = sorted({levels[i] or "" for i in levels.keys() - positive} - {""})
    if not outcome.negative and len(others) != 1:
        raise StudyError(
            f"beside the positive class, {column!r} has {some(others) or 'no other value'}. "
            "Say which values are `negative`."
        )
    negative = everybody.having(column, outcome.negative or others)
    if positive & negative:
        raise StudyError("a value is both `positive` and `negative`. Keep it in one.")
    codes = {i: 1 if i in positive else 0 if i in negative else None for i in levels}
    return outcome.class_names([outcome.negative or others, positives]), codes


def event_values(event: Event, people: Participants) -> dict[str, int | None]:
    if event.positive:
        having, levels = people.having(event.column, event.positive), people.levels(event.column)
        return {i: None if level is None else int(i in having) for i, level in levels.items()}
    numbers = people.known_numbers(event.column).items()
    return {i: None if number is None else int(event.holds(number)) for i, number in numbers}
