"""Looking at a folder or a table: its inputs, its people, and the table that lists them."""

from dataclasses import dataclass, field
from pathlib import Path

from scan2marker.errors import StudyError, some
from scan2marker.init import layout
from scan2marker.init.bids_inputs import bids_folders, bids_inputs
from scan2marker.init.draft import InputDraft, Shown, line, quoted
from scan2marker.init.plain_inputs import plain_inputs
from scan2marker.init.roll import (
    Roll,
    categories,
    find_roll,
    lists_people,
    read_tables,
    roll_by_name,
)
from scan2marker.io.table import Table, read_table
from scan2marker.study.loader import CHOOSE
from scan2marker.study.participants import loose_id

FEWEST_FEATURES = 20


@dataclass
class Found:
    inputs: list[InputDraft]
    keys: list[str]
    """Each person's ID, or FOLDER/ID."""
    roll: Roll | None
    unused: list[str] = field(default_factory=list)


def survey(data: Path, given: list[Table], shown: Shown) -> Found:
    """`given` has the participants table, if the user named one."""
    if data.is_file():
        wide, narrow, found = [read_table(data)], [], Found([], [], None)
    else:
        tables = read_tables(data)
        wide = [table for table in tables if len(table.columns) > FEWEST_FEATURES]
        narrow = [table for table in tables if table not in wide]
        found = _in_bids(data, given or tables, shown) or _in_plain(data, given, tables, shown)
    if wide and not found.inputs:
        own = roll_by_name(wide[0])
        found = Found([], own.ids, find_roll(given or narrow, [set(own.ids)]))
        found.roll = found.roll or (None if given else own)
    if given and found.keys and found.roll is None:
        raise StudyError(
            f"{given[0].path}: no column has one row for each of the data's ids, such as "
            f"{some(found.keys, 3)}. Make the ids agree, letter for letter.{_hint(given[0], found)}"
        )
    for table in wide:
        if found.roll and (draft := _table_input(table, found.roll, found.inputs, shown)):
            found.inputs.append(draft)
        elif not (found.roll and table.path == found.roll.table.path):
            found.unused.append(f"{table.path.name} (it has other ids)")
    if not found.inputs:
        raise StudyError(
            f"{data}: found no BIDS subjects, no images or matrices with an id in their paths, and "
            f"no table of over {FEWEST_FEATURES} columns. Name the folder that holds them, or the "
            "table itself, or write the study by hand."
        )
    return found


def _in_bids(root: Path, tables: list[Table], shown: Shown) -> Found | None:
    inputs, ids = bids_inputs(bids_folders(root), shown)
    if not inputs:
        return None
    # fMRIPrep's folder has no participants, but the raw data set above it has.
    above = read_tables(root.parents[1]) if root.parent.name == "derivatives" else []
    return Found(inputs, ids, find_roll(tables, [set(ids)]) or find_roll(above, [set(ids)]))


def _in_plain(root: Path, given: list[Table], tables: list[Table], shown: Shown) -> Found:
    lists = {table.path for table in tables if lists_people(table)}
    every = [file for file in layout.list_files(root) if root / file not in lists]
    patterns, roll = _patterns_and_roll(every, given or tables)
    if not patterns:
        return Found([], [], None)
    keys = set(roll.keys if roll else layout.guess_ids(patterns))
    files = {p: [f for key, f in paths.items() if key in keys] for p, paths in patterns.items()}
    most = max(map(len, files.values()))
    common = {pattern: own for pattern, own in files.items() if 2 * len(own) > most}
    others = [table for table in tables if not (roll and table.path == roll.table.path)]
    inputs, unused = plain_inputs(root, common, others, shown)
    taken = {file for own in common.values() for file in own} | {t.path.name for t in tables}
    endings = {Path(pattern).suffix for pattern in common}
    if alike := [file for file in every if file not in taken and Path(file).suffix in endings]:
        unused.append(some(alike, 1))
    return Found(inputs, sorted(keys), roll, unused) if inputs else Found([], [], None)


def _patterns_and_roll(
    files: list[str], tables: list[Table]
) -> tuple[layout.Patterns, Roll | None]:
    """People's folders come from a column if one names them, else from a `*` if a table lists the
    people. Without a table they become a column of the one that is written."""
    every = layout.find_patterns(files)
    every = {pattern: paths for pattern, paths in every.items() if len(paths) > 1}
    folders = layout.cohort_folders(every, [v for t in tables for v in categories(t).values()])
    named, starred = (layout.across(folders, every, wildcard) for wildcard in (False, True))
    for patterns, columns in ((named, folders), (starred, None)):
        if roll := find_roll(tables, [set(paths) for paths in patterns.values()], columns):
            return patterns, roll
    return named, None


def _hint(table: Table, found: Found) -> str:
    loose = {loose_id(name): name for name in found.keys}
    matches = (
        {cell: loose[loose_id(cell)] for cell in cells if loose_id(cell) in loose}
        for cells in map(table.text, table.columns)
    )
    near = list(max(matches, key=len).items())
    return "".join(f" The table has {a!r} for {b!r}." for a, b in near[:1] if a != b)


def _table_input(
    table: Table, roll: Roll, inputs: list[InputDraft], shown: Shown
) -> InputDraft | None:
    """Beside scans it is only offered. Its columns are chosen, as some may reveal the outcome."""
    is_roll = table.path == roll.table.path
    own = roll if is_roll else find_roll([table], [set(roll.ids)])
    has_scans = any(draft.kind != "table" for draft in inputs)
    if own is None or (has_scans and is_roll):
        return None
    start = list(table.columns)[len(table.columns) // 2][:8]
    which = f'the features, such as [{quoted(f"{start}*")}], or ["*"] for every number'
    lines = [
        line("path", quoted(shown(table.path))),
        *[line("id", quoted(own.column))] * (own.column != roll.column),
        line("columns", CHOOSE, which + " but the outcome" * is_roll),
    ]
    return InputDraft("table", "table", len(table), lines, is_optional=has_scans)
