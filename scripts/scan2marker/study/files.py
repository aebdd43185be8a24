"""Finding the user's files, and noticing when they change."""

import glob
import hashlib
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypedDict

from scan2marker.errors import StudyError, nearest, some
from scan2marker.study.participants import PLACEHOLDER, Participants, loose_id


class Stamp(TypedDict):
    """A user's file in a job's settings. The job reruns when its size or time differs at all."""

    path: str
    stamp: str


def stamp(path: Path) -> Stamp:
    """A folder's stamp covers every file in it."""
    _refuse_dangling(path)
    if not path.is_dir():
        status = path.stat()
        return {"path": str(path), "stamp": f"{status.st_size}:{status.st_mtime_ns}"}
    inside = [stamp(file) for file in sorted(path.rglob("*")) if file.is_file()]
    return {"path": str(path), "stamp": hashlib.sha256(repr(inside).encode()).hexdigest()[:16]}


def _refuse_dangling(path: Path) -> None:
    if path.is_symlink() and not path.exists():
        raise StudyError(f"{path}: is a link to no file. Fetch the file, as with `datalad get`.")


def stamps_in(settings: Any) -> Iterator[Stamp]:
    """Every stamp, at any depth."""
    if isinstance(settings, dict) and settings.keys() == {"path", "stamp"}:
        yield Stamp(path=settings["path"], stamp=settings["stamp"])
    elif isinstance(settings, dict | list):
        for value in settings.values() if isinstance(settings, dict) else settings:
            yield from stamps_in(value)


@dataclass(frozen=True)
class Paths:
    """Resolves the paths of a study file."""

    base: Path
    """The study file's folder."""
    downloads: Path | None = None

    def resolve(self, text: str) -> Path:
        if re.match(r"[A-Za-z]:[\\/]|\\\\", text):
            raise StudyError(
                f"{text} is a path on Windows. Write it as this machine sees it, or relative to "
                "the study file."
            )
        if re.search(r"[\x00-\x1f]", text):
            raise StudyError(
                f"the path {text!r} has a control character, as \\t or \\n between double quotes "
                "gives. Write / between folders."
            )
        text = os.path.expanduser(text.replace("\\", "/"))  # noqa: PTH111 (~nobody is no error)
        if self.downloads is not None:
            text = text.replace("{downloads}", str(self.downloads))
        return Path(os.path.normpath(self.base / text))

    def existing(self, text: str) -> Path:
        path = self.resolve(text)
        _refuse_dangling(path)
        if not path.exists():
            beside = [entry.name for entry in path.parent.glob("*")][:2000]
            remedy = nearest(path.name, beside) if beside else ""
            if not remedy.startswith(" Did"):
                remedy = " Correct the path; a relative one starts at the study file's folder."
            raise StudyError(f"{path}: no such file.{remedy}")
        return path

    def find(self, pattern: str, people: Participants) -> tuple[dict[str, Path], dict[str, str]]:
        """Each participant's file or folder, and for those who have none, the reason."""
        found, missing = {}, {}
        for scan_id, text in fill(pattern, people).items():
            if text is None:
                missing[scan_id] = f"a column in {pattern} is empty"
                continue
            path = self.resolve(text)
            matches = _matches(path) if "*" in pattern else [path] * os.path.lexists(path)
            if len(matches) > 1:
                raise StudyError(
                    f"{path}: matches {some(m.name for m in matches)}. Make the pattern match one."
                )
            if matches:
                _refuse_dangling(matches[0])
                found[scan_id] = matches[0]
            else:
                missing[scan_id] = f"no file {path}"
        if missing:
            self._refuse_near_misses(pattern, people.only(set(missing)), set(found.values()))
        return found, missing

    def _refuse_near_misses(self, pattern: str, people: Participants, taken: set[Path]) -> None:
        """A file under a slightly different id is a mistake to mend, not a missing scan."""

        def loosely(path: Path) -> tuple[str, ...]:
            return tuple(map(loose_id, path.parts))

        anyone = PLACEHOLDER.sub(lambda m: m[0] if m[1] == "downloads" else "*", pattern)
        spare = {loosely(p): p for p in _matches(self.resolve(anyone)) if p not in taken}
        wanted = {i: self.resolve(text) for i, text in fill(pattern, people).items() if text}
        near = {i: spare[loosely(path)] for i, path in wanted.items() if loosely(path) in spare}
        if near:
            first = next(iter(near))
            raise StudyError(
                f"no file for {some(near)}, but some under nearly the same id: for {first}, "
                f"{near[first]} instead of {wanted[first]}. Make the ids and the paths agree."
            )


def fill(pattern: str, people: Participants) -> dict[str, str | None]:
    """The pattern with each participant's `{column}`s; None where one of them is empty."""
    parts = PLACEHOLDER.split(pattern)
    columns = {name: people.text(name) for name in parts[1::2] if name != "downloads"}
    filled: dict[str, str | None] = {}
    for scan_id in people.ids:
        cells = {name: column[scan_id] for name, column in columns.items()}
        pieces = [cells.get(p, f"{{{p}}}") if i % 2 else p for i, p in enumerate(parts)]
        filled[scan_id] = "".join(pieces) if all(cells.values()) else None
    return filled


def _matches(path: Path) -> list[Path]:
    """Only * is special: brackets and question marks are ordinary in names."""
    pattern = "*".join(map(glob.escape, re.split(r"\*+", str(path))))
    return sorted(map(Path, glob.glob(pattern)))  # noqa: PTH207
