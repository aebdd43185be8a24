"""Telling a matrix's numbers from the title, header and row names round them."""

from math import isnan

import numpy as np

from scan2marker.errors import StudyError
from scan2marker.io.cells import Cells
from scan2marker.io.margins import holds_no_number, summary_rows
from scan2marker.io.numbers import as_number, is_missing, why_no_number

Names = list[str] | None


def parse_matrix(cells: Cells) -> tuple[np.ndarray, Names, Names]:
    """The values, and the names of the columns and of the rows where there are any."""
    cells, header = _without_margins(cells), None
    if len(cells) > 1 and _is_header(cells):
        header, cells = cells.row(0), cells.take(range(1, len(cells)))
        _refuse_second_header(cells)
    widths = [cells.width(row) for row in range(len(cells))]
    width = max(widths)
    corner = header is not None and (len(header) == width - 1 or _has_corner(header))
    named = corner or all(as_number(cells.row(row, 1)[0]) is None for row in range(len(cells)))
    if header and named:
        header = header[1 - width :]
    is_triangle = widths == list(range(1 + named, width + 1))
    expected = len(header) + named if header else width
    if uneven := [r for r, w in enumerate(widths) if (width if is_triangle else w) != expected]:
        raise StudyError(
            f"{cells.place(uneven[0])}: has {widths[uneven[0]] - named} values where others have "
            f"{expected - named}. Delete it if it is no data, or export the file again."
        )
    if min(len(cells), width - named) < 2:
        raise StudyError(
            f"{cells.source}: holds {len(cells)} × {width - named} values, not a matrix. "
            "Export it again."
        )
    cells = cells.resized(width) if is_triangle else cells
    values, faulty = cells.numbers(range(named, width))
    if faulty.any():
        row, column = np.argwhere(faulty)[0].tolist()
        cause = why_no_number(cells.row(row)[column + named])
        raise StudyError(f"{cells.place(row)}, value {column + 1}: {cause}")
    if is_triangle and len({value for value in values.diagonal() if not isnan(value)}) > 1:
        raise StudyError(
            f"{cells.source}: is a triangle whose rows end in different values, so its diagonal "
            "may be missing. Save the whole matrix."
        )
    return values, header, cells.column(0) if named else None


def _without_margins(cells: Cells) -> Cells:
    """Without a title, totals, empty rows, and the cell after a separator that ends every line."""
    filled = [row for row in range(len(cells)) if not cells.is_empty(row)]
    width = cells.width(filled[-1])
    start = next((row for row in filled if not _is_title(cells.row(row), width)), filled[0])
    rows = [row for row in filled if row >= start]
    gaps = [row for row in range(len(cells)) if cells.is_empty(row) and cells.width(row) == width]
    if len(rows) + len(gaps) == width and not all(cells.row(start)[1:]):
        # In a square matrix, empty cells are a missing region or a triangle's other half.
        return cells.take(sorted(rows + gaps))
    mark = cells.separator
    totals = summary_rows([cells.rows[row].partition(mark)[0].strip() for row in rows])
    cells = cells.take(row for i, row in enumerate(rows) if i not in totals or row == start)
    if all(row.rstrip(" ").endswith(mark) for row in cells.rows):
        return cells.without_last_cells()
    return cells


def _is_title(row: list[str], width: int) -> bool:
    filled = [cell for cell in row if cell]
    return len(filled) < max(width - 2, 2) and None in map(as_number, filled[1:] or filled)


def _has_corner(header: list[str]) -> bool:
    """Whether its first cell stands above row names: it is empty, or a word before numbers."""
    return not header[0] or (as_number(header[0]) is None and "".join(header[1:]).isdecimal())


def _is_header(cells: Cells) -> bool:
    first = cells.row(0)
    numbers = [as_number(cell) for cell in first[1:20]]
    if 2 * numbers.count(None) > len(numbers):
        return True
    if as_number(first[0]) is None:
        return _has_corner(first) and as_number(cells.row(1, 1)[0]) is not None
    # Label numbers: distinct integers, above values that are not, or above a square matrix.
    labels = [cell for cell in first if cell]
    if not all(cell.isdecimal() for cell in first[1:]) or len(set(labels)) < len(labels):
        return False
    below = (cell for row in range(1, min(len(cells), 21)) for cell in cells.row(row)[1:])
    integers = all(cell.lstrip("-").isdecimal() or is_missing(cell) for cell in below)
    ascending = numbers == sorted(filter(None, numbers))
    return not integers or len(cells) - 1 == len(labels) or (ascending and len(first) > 8)


def _refuse_second_header(body: Cells) -> None:
    label, *row = body.row(0)
    has_words = any(as_number(cell) is None for cell in row)
    lacks_name = not label and len(body) > 1 and as_number(body.row(1, 1)[0]) is None
    if (has_words or lacks_name) and holds_no_number(row):
        raise StudyError(
            f"{body.place(0)}: holds no number. If it gives units or more of the header, delete it."
        )
