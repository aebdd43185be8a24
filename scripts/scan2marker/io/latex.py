"""Tables for a manuscript. They need the packages booktabs and longtable."""

import re
import textwrap
from collections.abc import Mapping, Sequence
from math import isfinite
from pathlib import Path
from typing import Any

import numpy as np

from scan2marker.io.atomic import write_bytes
from scan2marker.io.results import write_rows

_ESCAPES = str.maketrans(
    {mark: f"\\{mark}" for mark in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': r"\textquotedbl{}"}
    # After the end of a row, [ and * would be read as its options.
    | {"[": "{[}", "]": "{]}", "*": "{*}", "`": r"\textasciigrave{}"}
    | {"≥": r"$\geq$", "≤": r"$\leq$", "−": "$-$", "±": r"$\pm$", "×": r"$\times$", "²": "$^2$"}
)
# In 17 cm, at each size of a 10 pt document.
_LETTERS_IN_A_LINE = {"normalsize": 95, "small": 103, "footnotesize": 112, "scriptsize": 120}


def escape(text: str) -> str:
    """LaTeX that prints this text, whatever is in it."""
    one_line = re.sub(r"[\s\x00-\x1f\x7f]+", " ", text)
    return re.sub("-(?=-)", "-{}", one_line.translate(_ESCAPES))


def write_latex(
    path: Path, columns: Sequence[str], rows: Sequence[Mapping[str, Any]], caption: str
) -> None:
    """A word that fills a whole column moves to the caption, and wide tables get smaller type."""
    table = {column: [row.get(column) for row in rows] for column in columns}
    for column, cells in list(table.items()) if len(table) > 2 else ():
        if len(cells) > 1 and isinstance(cells[0], str) and len(set(cells)) == 1:
            caption += f" {column.replace('_', ' ').capitalize()}: {table.pop(column)[0]}."
    sides = ("l" if any(isinstance(c, str) for c in cells) else "r" for cells in table.values())
    headings = [_heading(column, cells) for column, cells in table.items()]
    letters = sum(
        2 + max(len(re.sub(r"\\[a-z]*|[${}]", "", _cell(cell))) for cell in [*heading, *cells])
        for heading, cells in zip(headings, table.values(), strict=True)
    )
    size = next((name for name, most in _LETTERS_IN_A_LINE.items() if letters <= most), "tiny")
    stacks = ("\\\\".join(map(escape, heading)) for heading in headings)
    head = [
        r"\toprule",
        " & ".join(rf"\shortstack[l]{{{s}}}" for s in stacks) + r" \\",
        r"\midrule",
    ]
    lines = [
        r"% Needs \usepackage{booktabs,longtable} and \usepackage[T1]{fontenc}.",
        rf"{{\{size}\setlength{{\tabcolsep}}{{0.5em}}",
        rf"\begin{{longtable}}{{{''.join(sides)}}}",
        rf"\caption{{{escape(caption)}}} \\",
        *(*head, r"\endfirsthead", *head, r"\endhead"),
        *(" & ".join(map(_cell, cells)) + r" \\" for cells in zip(*table.values(), strict=True)),
        r"\bottomrule",
        r"\end{longtable}}",
    ]
    write_bytes(path, "\n".join([*lines, ""]).encode())


def write_both(
    path: Path, columns: Sequence[str], rows: Sequence[Mapping[str, Any]], caption: str
) -> None:
    """A TSV file, and its LaTeX beside it."""
    write_rows(path, columns, rows)
    write_latex(path.with_suffix(".tex"), columns, rows, caption)


def _heading(column: str, cells: list[Any]) -> list[str]:
    """In lines no wider than the column, where its words allow."""
    width = max([7, *(len(str(cell)) for cell in cells if isinstance(cell, str))])
    return textwrap.wrap(column.replace("_", " "), width, break_long_words=False)


def _cell(value: Any) -> str:
    if value is None or (isinstance(value, float) and not isfinite(value)):
        return "--"
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, float):
        text = f"{value:.0f}" if abs(value) >= 1000 else f"{value + 0.0:.3g}"
        return "$" + re.sub(r"e-0?(\d+)", r"\\times10^{-\1}", text) + "$"
    return escape(str(value))
