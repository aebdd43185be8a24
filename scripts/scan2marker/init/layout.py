"""Where the ids are in the paths of a plain folder."""

import os
import re
from collections import defaultdict
from itertools import combinations
from pathlib import Path

from scan2marker.errors import StudyError

MOST_FILES, MOST_WORDS, FEWEST_IN_FOLDER = 200_000, 4, 3
ID, FOLDER = "{}", "{*}"
"""The places in a pattern of the id, and of the folder of a site or a group."""
_WORD = re.compile(r"[^\W_]+")

Patterns = dict[str, dict[str, str]]
"""For each pattern, each id's path. Where the pattern has a folder, the key is FOLDER/ID."""


def list_files(root: Path) -> list[str]:
    """Relative paths. A folder of DICOM slices counts as one file, and a DICOM file alone in its
    folder is named `*`, as its own name differs between people."""
    files: list[str] = []
    for folder, folders, names in os.walk(root, followlinks=True):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        place, names = Path(folder).relative_to(root), sorted(n for n in names if n[0] != ".")
        is_dicom = names and dicom_start(Path(folder, names[len(names) // 2]))
        if is_dicom and len(names) != 2 and not (len(names) == 1 and folders):
            names = ["*" if len(names) == 1 else ""]
        files += [str(place / name) for name in names]
        if len(files) > MOST_FILES:
            raise StudyError(f"{root}: has over {MOST_FILES:,} files. Name the data's own folder.")
    return files


def dicom_start(path: Path) -> bytes:
    """The first bytes of a DICOM file; nothing for any other."""
    if not path.is_file():
        return b""
    with path.open("rb") as file:
        start = file.read(16_384)
    return start if start[128:132] == b"DICM" else b""


def find_patterns(files: list[str]) -> Patterns:
    """Any run of words in a name may be the id."""
    patterns: Patterns = defaultdict(dict)
    for file in files:
        stem = re.sub(r"(\.\w{1,4})?(\.gz)?$", "", file, count=1)
        for name in dict.fromkeys(run for part in stem.split("/") for run in _word_runs(part)):
            pieces = _split_at(name, stem)
            patterns[ID.join(pieces) + file[len(stem) :]][name] = file
    return patterns


def _word_runs(name: str) -> list[str]:
    words = list(_WORD.finditer(name))
    runs = [name[a.start() : b.end()] for i, a in enumerate(words) for b in words[i:][:MOST_WORDS]]
    return [*runs, *re.findall(r"\d+", name), name]


def _split_at(name: str, text: str) -> list[str]:
    """Not inside a longer number, nor inside a longer word."""
    pieces = text.split(name)
    joined = pieces[:1]
    for piece in pieces[1:]:
        touching = (joined[-1][-1:], name[0]), (piece[:1], name[-1])
        if any(a.isalnum() and b.isalnum() and a.isdigit() == b.isdigit() for a, b in touching):
            joined[-1] += name + piece
        else:
            joined.append(piece)
    return joined


def guess_ids(patterns: Patterns) -> list[str]:
    """Without a table: those of the commonest pattern, as whole folder names if they are."""
    return sorted(patterns[max(patterns, key=lambda p: _merit(p, len(patterns[p])))])


def _merit(pattern: str, files: int) -> tuple[int, bool, int]:
    return files, ID in pattern.split("/"), len(pattern)


def cohort_folders(patterns: Patterns, listed: list[set[str]]) -> set[str]:
    """Folders side by side that hold different people, such as sites, or patients and controls.

    Folders of different measures look the same, but share their ids. Sites may share ids too, and
    are then known by a column of a table: `listed` has the values of each.
    """
    siblings: dict[str, dict[str, set[str]]] = defaultdict(dict)
    for pattern, paths in patterns.items():
        ids, parts = {name for name in paths if re.search(r"\d", name)}, pattern.split("/")
        for depth in range(pattern.partition(ID)[0].count("/") * (len(ids) >= FEWEST_IN_FOLDER)):
            siblings["/".join([*parts[:depth], FOLDER, *parts[depth + 1 :]])][parts[depth]] = ids

    def hold_different_people(folders: dict[str, set[str]]) -> bool:
        own = [{i.lower().replace(f.lower(), "") for i in ids} for f, ids in folders.items()]
        is_listed = any(len(values & folders.keys()) > 1 for values in listed)
        return is_listed or any(a.isdisjoint(b) for a, b in combinations(own, 2))

    sizes = {pattern: sum(map(len, folders.values())) for pattern, folders in siblings.items()}
    most = max(map(len, patterns.values()), default=0)
    for pattern in sorted(sizes, key=lambda p: _merit(p, sizes[p]), reverse=True):
        folders = siblings[pattern]
        is_few = len(folders) <= max(map(len, folders.values()))
        if sizes[pattern] > most and is_few and hold_different_people(folders):
            return set(folders)
    return set()


def across(folders: set[str], patterns: Patterns, wildcard: bool = False) -> Patterns:
    """The patterns within those folders, joined. With `wildcard` the id alone tells who it is."""
    joined: Patterns = defaultdict(dict)
    for pattern, paths in patterns.items():
        parts = pattern.split("/")
        folder = next((part for part in parts if part in folders), None)
        mark, prefix = ("*", "") if wildcard else (FOLDER, f"{folder}/")
        shared = "/".join(mark if part == folder else part for part in parts)
        joined[shared] |= {prefix * bool(folder) + name: path for name, path in paths.items()}
    return joined
