"""Files in a raw or derivative BIDS folder, found by their entities.

Only the folders of the subjects asked for are listed, each once, so that checking a study of
10,000 scans takes seconds.
"""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any

from scan2marker.errors import StudyError

NIFTI = (".nii.gz", ".nii")
# Their values are numbers, so run-1 is run-01. Any other value is text: sub-1 is not sub-01.
NUMBERED = frozenset({"run", "echo", "flip", "inv", "split", "chunk", "res"})
PIPELINES = {"fmriprep": ("func", "bold"), "qsiprep": ("dwi", "dwi")}

Entities = Mapping[str, str | int | None]
"""By the key in the file name (`ses`, `task`, `space`). None asks for files without that entity."""


@dataclass(frozen=True)
class BidsFile:
    folder: Path
    name: str
    entities: dict[str, str]
    suffix: str
    extension: str

    @property
    def path(self) -> Path:
        return self.folder / self.name

    def matches(self, wanted: Entities) -> bool:
        return all(
            self.entities.get(key) == (None if value is None else label(key, value))
            for key, value in wanted.items()
        )


def label(key: str, value: str | int) -> str:
    """An entity's value as it is compared: `sub-01` gives `01`, and run `01` gives `1`."""
    text = str(value).removeprefix(f"{key}-")
    return str(int(text)) if key in NUMBERED and text.isdecimal() else text


def parse(folder: Path, name: str) -> BidsFile | None:
    """None for a name that is not `key-value_..._suffix.extension`."""
    *pairs, last = name.split("_")
    suffix, dot, extension = last.partition(".")
    if name.startswith(".") or not dot or not all("-" in pair for pair in pairs):
        return None
    split = (pair.split("-", 1) for pair in pairs)
    entities = {key: label(key, value) for key, value in split}
    return BidsFile(folder, name, entities, suffix, dot + extension)


def differing_entities(files: list[BidsFile]) -> dict[str, list[str]]:
    """The entities that tell these files apart, with their values, for a message asking for one."""
    keys = dict.fromkeys(key for file in files for key in file.entities)
    values = {key: sorted({file.entities.get(key, "none") for file in files}) for key in keys}
    return {key: found for key, found in values.items() if len(found) > 1}


class BidsFolder:
    """Make one for each folder and keep it: it remembers what it has listed and read."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._listings: dict[Path, tuple[list[str], list[BidsFile]]] = {}
        self._documents: dict[Path, dict[str, Any]] = {}
        if not root.is_dir():
            raise StudyError(f"{root}: no such folder. `bids` names the folder that holds sub-*.")
        self.subjects = frozenset(label("sub", name) for name in self._folders(root, "sub-"))
        if not self.subjects:
            raise StudyError(f"{root}: no sub-* folder. `bids` names the folder that holds them.")

    @cached_property
    def pipeline(self) -> str:
        """`fmriprep`, `qsiprep`, `derivative` for another program's outputs, or `raw`."""
        path = self.root / "dataset_description.json"
        description = self._json(path) if path.is_file() else {}
        makers = description.get("GeneratedBy") or description.get("PipelineDescription") or []
        # The first entry is the program that wrote the folder; later ones made its inputs.
        maker = makers[0] if makers and isinstance(makers, list) else makers
        name = str(maker.get("Name", "") if isinstance(maker, dict) else "").lower()
        if name in PIPELINES:
            return name
        if not name:  # Outputs are often copied without their description.
            for subject, name in product(sorted(self.subjects)[:10], PIPELINES):
                if self.find(subject, *PIPELINES[name], {"desc": "preproc"}):
                    return name
        return "derivative" if description.get("DatasetType") == "derivative" else "raw"

    def has_subject(self, subject: str) -> bool:
        return label("sub", subject) in self.subjects

    def similar_subject(self, subject: str) -> str | None:
        """The folder that an unmatched id probably means: for a message, never for a join."""
        return self._loose_subjects.get(_loosely(label("sub", subject)))

    def find(
        self,
        subject: str,
        datatype: str,
        suffix: str,
        entities: Entities | None = None,
        extensions: tuple[str, ...] = NIFTI,
    ) -> list[BidsFile]:
        """A subject's matching files in every session, in order. Other entities may be anything."""
        if not self.has_subject(subject):
            return []
        top = self.root / f"sub-{label('sub', subject)}"
        found: dict[tuple[Path, str], BidsFile] = {}
        for parent in [top, *(top / session for session in self._folders(top, "ses-"))]:
            if datatype not in self._list(parent)[0]:
                continue
            for file in self._list(parent / datatype)[1]:
                if (
                    file.suffix == suffix
                    and file.extension in extensions
                    and file.matches(entities or {})
                ):
                    # An image unpacked beside its .gz is still one scan.
                    found.setdefault((parent, file.name.removesuffix(".gz")), file)
        return list(found.values())

    def nearest(
        self,
        scan: BidsFile,
        datatype: str,
        suffix: str,
        entities: Entities | None = None,
        extensions: tuple[str, ...] = NIFTI,
    ) -> BidsFile | None:
        """The subject's file that goes best with a scan, such as its T1w or its brain mask.

        Its own session comes first, then no session, then the first other one. Within that, the
        fewest entities that contradict the scan's, then the most that agree, then the first name.
        """

        def distance(file: BidsFile) -> tuple[int, int, int]:
            session = file.entities.get("ses")
            shared = file.entities.keys() & scan.entities.keys()
            agreeing = sum(file.entities[key] == scan.entities[key] for key in shared)
            away = 0 if session == scan.entities.get("ses") else 1 if session is None else 2
            return away, len(shared) - agreeing, -agreeing

        subject = scan.folder.relative_to(self.root).parts[0]
        candidates = self.find(subject, datatype, suffix, entities, extensions)
        return min(candidates, key=distance, default=None)

    def inherited(self, file: BidsFile, extension: str) -> list[Path]:
        """The `.json`, `.bval` or other files that apply to an image, the most specific last."""
        folders = [self.root]
        for part in file.folder.relative_to(self.root).parts:
            folders.append(folders[-1] / part)
        return [
            other.path
            for folder in folders
            for other in sorted(self._list(folder)[1], key=lambda other: len(other.entities))
            if other.extension == extension
            and other.suffix == file.suffix
            and other.entities.items() <= file.entities.items()
        ]

    def sidecar(self, file: BidsFile) -> dict[str, Any]:
        """An image's metadata under the inheritance principle."""
        merged: dict[str, Any] = {}
        for path in self.inherited(file, ".json"):
            merged |= self._json(path)
        return merged

    @cached_property
    def _loose_subjects(self) -> dict[str, str]:
        return {_loosely(subject): f"sub-{subject}" for subject in sorted(self.subjects)}

    def _folders(self, parent: Path, prefix: str) -> list[str]:
        return [name for name in self._list(parent)[0] if name.startswith(prefix)]

    def _list(self, folder: Path) -> tuple[list[str], list[BidsFile]]:
        if folder not in self._listings:
            try:
                entries = sorted((entry.name, entry.is_dir()) for entry in os.scandir(folder))
            except PermissionError:
                raise StudyError(f"{folder}: you may not read this folder.") from None
            # Files named for a subject at the top, such as fMRIPrep's reports, apply to no image.
            files = (
                parse(folder, name)
                for name, is_folder in entries
                if not is_folder and not (folder is self.root and name.startswith("sub-"))
            )
            folders = [name for name, is_folder in entries if is_folder]
            self._listings[folder] = folders, [file for file in files if file]
        return self._listings[folder]

    def _json(self, path: Path) -> dict[str, Any]:
        if path not in self._documents:
            self._documents[path] = read_sidecar(path)
        return self._documents[path]


def read_sidecar(path: Path) -> dict[str, Any]:
    try:
        content = path.read_bytes()
        # Only free text, which is never used, can be in another encoding than JSON's own.
        document = json.loads(content.decode(json.detect_encoding(content), errors="replace"))
    except (ValueError, RecursionError, FileNotFoundError, PermissionError) as error:
        raise StudyError(f"{path}: cannot be read as JSON ({error}). Mend or remove it.") from None
    if not isinstance(document, dict):
        raise StudyError(f"{path}: a sidecar must be a JSON object of keys and values.")
    return document


def _loosely(subject: str) -> str:
    return "".join(filter(str.isalnum, subject)).lower().lstrip("0")
