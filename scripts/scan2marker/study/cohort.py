"""A study's participants and scans, as found on disk."""

from dataclasses import replace
from pathlib import Path

from scan2marker.errors import Problems, StudyError, nearest, some
from scan2marker.io.cells import from_rows
from scan2marker.io.matrix import read_arrays
from scan2marker.io.names import fold
from scan2marker.io.table import Table, read_table
from scan2marker.study.files import Paths
from scan2marker.study.inputs.base import Context, Input, Located
from scan2marker.study.participants import PLACEHOLDER, Participants, id_pattern
from scan2marker.study.schema import ParticipantsTable, Study


def read_participants(study: Study, paths: Paths) -> Participants:
    problems, tables = Problems(), []
    for source in study.participants:
        with problems.gather():
            tables.append(_read(source, paths, PLACEHOLDER.findall(id_pattern(study.id))))
    problems.raise_any()
    return Participants.of(tables, id_pattern(study.id))


def _read(source: ParticipantsTable, paths: Paths, keys: list[str]) -> Table:
    if (path := paths.existing(source.path)).suffix.lower() == ".mat":
        table = _read_vectors(path)
    else:
        table = read_table(path, [*keys, *source.rename], source.sheet)
    new = {name: table.text(old) for old, name in source.rename.items()}
    new |= {name: [value] * len(table) for name, value in source.set.items()}
    renamed = set(map(table.find, source.rename))
    columns = {name: place for name, place in table.columns.items() if name not in renamed}
    return replace(table, columns=columns).with_columns(new)


def _read_vectors(path: Path) -> Table:
    """Each vector of numbers is a column, and `row` counts from 001."""
    columns = {
        name: [f"{value:.15g}" for value in array.ravel().tolist()]
        for name, array in read_arrays(path).items()
        if array.dtype.kind in "biuf" and array.squeeze().ndim == 1
    }
    if len(lengths := set(map(len, columns.values()))) != 1:
        raise StudyError(f"{path}: needs vectors of numbers, all of one length. Save it as CSV.")
    columns = {"row": [f"{row + 1:03d}" for row in range(lengths.pop())]} | columns
    cells = from_rows(str(path), zip(*columns.values(), strict=True))
    return Table(path, {name: place for place, name in enumerate(columns)}, cells)


def excluded_ids(study: Study, people: Participants) -> list[str]:
    known = {fold(scan_id): scan_id for scan_id in people.ids}
    if unknown := [name for name in study.exclude if fold(name) not in known]:
        raise StudyError(*(f"nobody has the id {i!r}.{nearest(i, people.ids)}" for i in unknown))
    return sorted({known[fold(name)] for name in study.exclude})


def role_columns(study: Study) -> frozenset[str]:
    """The columns of the id and the analyses, under their names before `rename` too."""
    roles = set(PLACEHOLDER.findall(id_pattern(study.id)))
    roles = roles.union(*(analysis.role_columns() for analysis in study.analyses.values()))
    renamed = [pair for source in study.participants for pair in source.rename.items()]
    return frozenset(roles | {old for old, new in renamed if fold(new) in map(fold, roles)})


def locate_input(source: Input, study: Study, paths: Paths, people: Participants) -> Located:
    expected = people.only(people.where(source.where))
    located = source.locate(Context(paths, expected, id_pattern(study.id), role_columns(study)))
    if not expected.ids:
        raise StudyError("nobody is left to have it. Check `where` and `exclude`.")
    if len(located.missing) > source.max_missing * len(expected.ids):
        first, reason = next(iter(located.missing.items()))
        raise StudyError(
            f"{len(located.missing)} of {len(expected.ids)} scans are missing "
            f"({some(located.missing)}); for {first}, {reason}. Correct the path. If they truly "
            "have none, say who has with the input's `where`, or raise its `max_missing`."
        )
    return located
