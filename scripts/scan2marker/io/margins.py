"""The rows that people put round their data: units, totals and notes."""

import re

from scan2marker.io.cells import Cells
from scan2marker.io.numbers import as_number, is_missing

_SUMMARY = re.compile(r"((grand |sub)?totals?|sum|mean|average|median):?", re.IGNORECASE)
# These could be somebody's initials or name, so they count only below one of the above.
_FURTHER = re.compile(r"(sd|std|stdev|sem|min|max|minimum|maximum|count|n):?", re.IGNORECASE)


def summary_rows(labels: list[str]) -> set[int]:
    found: set[int] = set()
    for row, label in enumerate(labels):
        if _SUMMARY.fullmatch(label) or (row - 1 in found and _FURTHER.fullmatch(label)):
            found.add(row)
    return found


def holds_no_number(cells: list[str]) -> bool:
    return all(is_missing(cell) or as_number(cell) is None for cell in cells)


def data_rows(body: Cells, key: int) -> list[int]:
    """The rows below a table's header that are data. Column `key` names each of them."""
    names = body.column(key)
    labels = [name or next(filter(None, body.row(row)), "") for row, name in enumerate(names)]
    skipped = summary_rows(labels)
    if len(body) > 1 and not names[0] and _are_units(body.row(0), body.row(1)):
        skipped.add(0)
    end = len(body)
    while end and (end - 1 in skipped or _filled(body, end - 1) == 1):
        end -= 1
    # Among the lone cells at the end, a note is wordier than any name.
    if words := max((len(name.split()) for name in names[:end]), default=0):
        for row, name in enumerate(names[end:], start=end):
            if not name or len(name.split()) > words or name.endswith(":"):
                skipped.add(row)
    return [row for row in range(len(body)) if row not in skipped]


def _filled(body: Cells, row: int) -> int:
    return sum(map(bool, body.row(row)))


def _are_units(row: list[str], below: list[str]) -> bool:
    """No number is in it, and its words stand above numbers."""
    pairs = zip(row, below, strict=True)
    return holds_no_number(row) and all(is_missing(a) or as_number(b) is not None for a, b in pairs)
