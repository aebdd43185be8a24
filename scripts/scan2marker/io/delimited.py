"""Delimited text as rows without quotes, and the separator that it uses."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

from scan2marker.errors import StudyError
from scan2marker.io.text import read_text

SAMPLE_LINES = 30
# In order of precedence: a comma may be a decimal mark, and a space part of a name.
SEPARATORS = "\t;,| "
# Stands for the separator inside a cell. No text file has it.
INNER = "\0"
# Markdown's fences, and a rule under the header.
_DECORATION = re.compile(r"```|[|:+ ]*(---|===)[-=|:+ \t]*$")
# Not a spreadsheet's error, such as #N/A or #DIV/0!, in the first column.
_COMMENT = re.compile(r"\s*#(?!N/A|[A-Z/0]+[!?])")


def read_delimited(path: Path, spaces: bool) -> tuple[list[tuple[int, str]], str]:
    """Each row with its line number, and the separator.

    With `spaces`, white space may separate cells too, and # starts a comment line.
    """
    text = read_text(path)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    lines = [
        (number, line)
        for number, line in enumerate(text.split("\n"), start=1)
        if line.lstrip(" ")
        and not _DECORATION.match(line)
        and not (spaces and _COMMENT.match(line))
    ]
    sample = [line for _, line in lines if not line.isspace()][:SAMPLE_LINES]
    separator = _separator(sample, SEPARATORS if spaces else SEPARATORS[:-1])
    if separator == " ":
        lines = [(number, _single_spaced(line)) for number, line in lines]
    rest = iter(lines)
    try:
        return [(number, _unquoted(line, rest, separator)) for number, line in rest], separator
    except csv.Error as error:
        raise StudyError(f"{path}: {error}. Look for a quote that is not closed.") from None


def join_cells(cells: Sequence[str], separator: str) -> str:
    joined = separator.join(cells)
    if joined.count(separator) < len(cells):
        return joined
    return separator.join(cell.replace(separator, INNER) for cell in cells)


def _separator(lines: list[str], candidates: str) -> str:
    """The one that cuts the most lines into the same number of cells."""
    lines = re.sub(r'"[^"]*"', "x", "\n".join(lines)).split("\n")
    regular = {}
    for mark in candidates:
        counts = [len(line.split()) - 1 if mark == " " else line.count(mark) for line in lines]
        widths = Counter(count for count in counts if count > 0)
        # The right separator cuts most lines, whereas one in a title cuts that line alone.
        regular[mark] = max(widths.values(), default=0) * (2 * widths.total() >= len(lines))
        if regular[mark] == len(lines):
            break
    return max(regular, key=regular.__getitem__)


def _single_spaced(line: str) -> str:
    is_padded = line[0] == " " or line[-1] == " " or "\t" in line or "  " in line
    return " ".join(line.split()) if is_padded else line


def _unquoted(line: str, following: Iterator[tuple[int, str]], separator: str) -> str:
    """A quoted cell may go on in the `following` lines."""
    if not (end := line.rfind('"') + 1):
        return line
    # The numbers after the last quoted cell need no parsing.
    is_closed = line.count('"', 0, end) % 2 == 0 and line.startswith(separator, end)
    head, tail = (line[:end], line[end:]) if is_closed else (line, "")
    lines = [head] if is_closed else chain([head], (f"\n{more}" for _, more in following))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    cells = next(reader)
    if reader.line_num > 1 and any(
        "\n" in cell and cell.count(separator) >= max(len(cells) - 1, 1) for cell in cells
    ):
        raise csv.Error(f"the row that starts {line[:30]!r} runs on for {reader.line_num} lines")
    return join_cells(cells, separator) + tail
