"""The two errors that are the data's fault. Any other exception is a bug or the machine's."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class StudyError(Exception):
    """Input that the user must mend. Each problem names the file, the cause and the remedy."""

    def __init__(self, *problems: str) -> None:
        super().__init__("\n".join(problems))
        self.problems = list(problems)


class ScanRejected(Exception):
    """One scan is unusable. It is excluded with this reason, and the study goes on."""


def nearest(name: str, valid: Iterable[str]) -> str:
    """The remedy for a name that does not exist, to end a message with."""
    names = {candidate.casefold(): candidate for candidate in valid}
    if "," in name and all(part.strip() in names for part in name.casefold().split(",")):
        return f" Write several as a list: [{name}]."
    if close := get_close_matches(name.casefold(), names, n=1):
        return f" Did you mean {names[close[0]]!r}?"
    return f" Choose from {some(names.values(), 15)}." if names else ""


def some(items: Iterable[str], most: int = 5) -> str:
    """The first few items, and a count of the rest."""
    listed = list(items)
    rest = f" and {len(listed) - most} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + rest


class Problems:
    """Gathers the problems of independent checks, so that the user sees them all at once."""

    def __init__(self) -> None:
        self.found: list[str] = []

    def add(self, problem: str) -> None:
        self.found.append(problem)

    @contextmanager
    def gather(self, place: str = "") -> Iterator[None]:
        try:
            yield
        except StudyError as error:
            self.found += [f"{place}: {text}" if place else text for text in error.problems]

    def raise_any(self) -> None:
        if self.found:
            raise StudyError(*dict.fromkeys(self.found))
