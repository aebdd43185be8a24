"""The inputs that the patterns of files in a plain folder offer."""

import re
from contextlib import suppress
from pathlib import Path

from scan2marker.errors import StudyError
from scan2marker.features.matrix_files import FEWEST_VOLUMES
from scan2marker.features.region_table import read_regions
from scan2marker.init.bids_inputs import KINDS
from scan2marker.init.draft import ATLAS, InputDraft, Shown, line, quoted
from scan2marker.init.file_roles import COMPANIONS, comes_with, role_of
from scan2marker.io.matrix import read_matrix
from scan2marker.io.table import Table
from scan2marker.study.bids import NIFTI
from scan2marker.study.loader import CHOOSE

_LATER = re.compile(r"(?i)post|follow|after")


def plain_inputs(
    root: Path, patterns: dict[str, list[str]], tables: list[Table], shown: Shown
) -> tuple[list[InputDraft], list[str]]:
    """The inputs, and the patterns that were not understood. Each pattern has its files."""
    roles = {pattern: role_of(pattern, root / files[0]) for pattern, files in patterns.items()}
    if "conn" in roles.values():
        # A CONN project is full of other matrices and images, which are its own working files.
        roles = {pattern: role for pattern, role in roles.items() if role == "conn"}
    later = _followup(roles)
    roles = {pattern: role for pattern, role in roles.items() if pattern not in later}
    drafts = []
    for pattern, kind in roles.items():
        if kind in COMPANIONS or kind in ("", "sidecar"):
            continue
        first, lines = root / patterns[pattern][0], [line("path", quoted(shown(root / pattern)))]
        companions = _companions(kind, roles)
        for role, others in companions.items():
            paths = [quoted(shown(root / other)) for other in others]
            is_clear = len(paths) == 1 and list(roles.values()).count(kind) == 1
            lines.append(
                line(role, paths[0]) if is_clear else line(role, CHOOSE, " or ".join(paths))
            )
        if not all(mask.endswith((*NIFTI, ".mgz")) for mask in companions.get("mask", [])):
            lines.append(line("# structures", "[GTV]", "the lesions, if an RTSTRUCT holds several"))
        if kind in KINDS:
            name, more = KINDS[kind][0], _image_lines(kind, first, set(companions))
        elif kind == "conn":
            name, more = kind, [line("# regions", '["atlas.*"]', "by default all of CONN's")]
        else:
            words = re.findall(r"[A-Za-z][A-Za-z0-9]*", pattern.rpartition(".")[0])
            name = "_".join(words[-3:]).lower()[:40] or kind
            more = _matrix_lines(kind, first, tables, shown)
        draft = InputDraft(name, kind, len(patterns[pattern]), lines + more)
        if kind == "pet" and later:
            draft.lines.append(line("followup", "", f"adds the feature set {name}.delta"))
            for other, role in sorted(later.items(), key=lambda pair: pair[1] != "pet"):
                key = "path" if role == "pet" else role
                draft.lines.append(f"  {line(key, quoted(shown(root / other)))}")
        drafts.append(draft)
    kinds = {draft.kind for draft in drafts}
    used = {"sidecar", *kinds, *(role for role, (_, k) in COMPANIONS.items() if kinds & set(k))}
    return drafts, [pattern for pattern, role in roles.items() if role not in used]


def _followup(roles: dict[str, str]) -> dict[str, str]:
    """The image and any mask of the later of two PET visits, where their names say which it is."""
    visits = [pattern for pattern, role in roles.items() if role == "pet"]
    later = {p: role for p, role in roles.items() if role in ("pet", "mask") and _LATER.search(p)}
    is_clear = len(visits) == 2 and sorted(later.values()) in (["pet"], ["mask", "pet"])
    return later if is_clear else {}


def _companions(kind: str, roles: dict[str, str]) -> dict[str, list[str]]:
    found = {
        role: [pattern for pattern in roles if roles[pattern] == role]
        for role, (_, kinds) in COMPANIONS.items()
        if kind in kinds and role in roles.values()
    }
    if "confounds" in found:
        found.pop("t1w", None)
    return found


def _image_lines(kind: str, first: Path, companions: set[str]) -> list[str]:
    if kind == "pet":
        is_known = first.is_dir() or comes_with(first, ".json")
        return [] if is_known else [line("units", CHOOSE, "what the images hold: suv or Bq/mL")]
    lines = [] if "parcellation" in companions else [ATLAS]
    if kind == "bold" and "confounds" not in companions:
        lines.append(line("preprocessed", CHOOSE, "true if realigned and in MNI space, else false"))
    return lines


def _matrix_lines(kind: str, first: Path, tables: list[Table], shown: Shown) -> list[str]:
    """The table of regions is one that names as many as the matrix has."""
    matrix = read_matrix(first)
    for table in tables:
        with suppress(StudyError):
            if len(read_regions(table.path).names) in matrix.values.shape:
                return [line("regions", quoted(shown(table.path)))]
    if kind == "timeseries" and not (matrix.column_names or matrix.row_names):
        rows, columns = matrix.values.shape
        if min(rows, columns) < FEWEST_VOLUMES <= max(rows, columns):
            side = "rows" if rows < columns else "columns"
            return [line("regions_in", side, f"{min(rows, columns)} regions")]
        return [line("regions_in", CHOOSE, f"rows ({rows}) or columns ({columns})")]
    return []
