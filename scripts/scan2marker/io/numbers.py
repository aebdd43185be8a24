"""A cell as a number, however its decimals and gaps are written."""

import re
from math import nan

MISSING = frozenset({"", "n/a", "na", "nan", "null", "#n/a", "n.a.", "<na>", ".", "-", "–", "?"})
_DECIMAL_COMMA = re.compile(r"[-+]?\d*,\d+(e[-+]?\d+)?")
# 1,234 and 1.234 each mean two numbers.
_AMBIGUOUS = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([., '’\u202f])\d{3}(\1\d{3})*([.,]\d+)?")
_WITH_SIGN = re.compile(r"[$€£] ?[-+]?[\d.,]+|[-+]?[\d.,]+ ?[%$€£]")
_MARKED = re.compile(r"\t *[-+]?(?![1-9]\d{0,2}[.,]\d{3} *\t)\d*([.,])\d+(?:[eE][-+]?\d+)? *(?=\t)")


def is_missing(cell: str) -> bool:
    return cell.lower() in MISSING


def as_number(cell: str, decimal: str | None = None) -> float | None:
    """NaN for a missing value and None for text. Given the file's `decimal` mark, None too where
    the other mark could set off thousands."""
    cell = cell.lower().replace("−", "-")
    if cell in MISSING:
        return nan
    if decimal and decimal not in cell and _AMBIGUOUS.fullmatch(cell):
        return None
    if "," in cell and _DECIMAL_COMMA.fullmatch(cell):
        cell = cell.replace(",", ".")
    try:
        # Python would read the label 1_2 as twelve.
        return None if "_" in cell else float(cell)
    except ValueError:
        return None


def means_number(cell: str) -> bool:
    """Whether it is a number, or one in a form that is refused, such as 1 234,5 or 12%."""
    return as_number(cell) is not None or any(p.fullmatch(cell) for p in (_GROUPED, _WITH_SIGN))


def why_no_number(cell: str) -> str:
    """The cause and the remedy."""
    if ambiguous := _AMBIGUOUS.fullmatch(cell.replace("−", "-")):
        mark = "comma" if ambiguous[1] == "," else "point"
        return (
            f"the {mark} in {cell!r} could mark decimals or thousands. "
            "Use one decimal mark throughout, and no thousands separator."
        )
    if _GROUPED.fullmatch(cell):
        return f"{cell!r} has a thousands separator. Save the numbers without one."
    if as_number(cell) is not None:
        return "the value is infinite. Write a number, or n/a."
    return f"{cell!r} is not a number. Write a number alone, or n/a if it is unknown."


def decimal_mark(sample: str, separator: str) -> str:
    """The mark that most of these tab-separated cells show, or else the usual one."""
    if "," not in sample and separator != ";":
        return "."
    marks = _MARKED.findall(f"\t{sample}\t")
    return max(",." if separator == ";" else ".,", key=marks.count)
