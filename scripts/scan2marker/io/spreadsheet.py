"""The sheets of a workbook as rows of text."""

from collections.abc import Iterable
from pathlib import Path

from scan2marker.errors import StudyError, nearest

SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".ods")
MAX_MEGABYTES, MAX_CELLS = 300, 25_000_000


def read_sheets(path: Path, wanted: str | None) -> dict[str, list[list[str]]]:
    """The `wanted` sheet, or else all that are not hidden. A cell with an error is empty."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    if path.stat().st_size > MAX_MEGABYTES * 2**20:
        raise StudyError(f"{path}: over the limit of {MAX_MEGABYTES} MB. Save it as csv.")
    sheets = {}
    try:
        book = CalamineWorkbook.from_path(path)
        if wanted not in (None, *book.sheet_names):
            raise StudyError(
                f"{path}: has no sheet {wanted!r}.{nearest(wanted or '', book.sheet_names)}"
            )
        shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        for name in [wanted] if wanted else shown:
            sheet = book.get_sheet_by_name(name)
            height, width = (last + 1 for last in sheet.end or (0, 0))
            if height * width > MAX_CELLS:
                raise StudyError(
                    f"{path}, sheet {name!r}: reaches row {height:,} and column {width:,}, over "
                    f"the limit of {MAX_CELLS:,} cells. Delete any stray cell, or save it as csv."
                )
            sheets[name] = rows = list(map(_as_text, sheet.to_python(skip_empty_area=False)))
            # Cells that are merged downwards show one value for all their rows.
            for (top, left), (bottom, right) in sheet.merged_cell_ranges or []:
                for row in rows[top + 1 : bottom + 1] if left == right else []:
                    row[left : left + 1] = rows[top][left : left + 1]
    except CalamineError as error:
        raise StudyError(f"{path}: cannot be read ({error}). Save it again as xlsx.") from None
    return sheets


def _as_text(row: Iterable[object]) -> list[str]:
    # A spreadsheet stores the id 17 as 17.0.
    return [
        repr(cell).removesuffix(".0") if type(cell) is float else str(cell).replace("\xa0", " ")
        for cell in row
    ]
