"""Where an input's images are: under a path pattern, or in BIDS folders."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache
from itertools import filterfalse
from pathlib import Path
from typing import Any, Self

from pydantic import Field, model_validator

from scan2marker.errors import StudyError, some
from scan2marker.study.bids import (
    NIFTI,
    BidsFile,
    BidsFolder,
    Entities,
    differing_entities,
    read_sidecar,
)
from scan2marker.study.files import fill
from scan2marker.study.inputs.base import Context
from scan2marker.study.settings import Settings


@dataclass(frozen=True)
class Images:
    """One participant's images, all of one session."""

    paths: list[Path]
    files: list[BidsFile] = field(default_factory=list)
    """The same, where they come from a BIDS folder."""
    folder: BidsFolder | None = None

    def companions(self, index: int, extension: str) -> list[Path]:
        """The `.json`, `.bval` or other files that apply to one image, the most specific last."""
        if self.folder:
            return self.folder.inherited(self.files[index], extension)
        path = beside(self.paths[index], extension)
        return [path] * path.is_file()

    def sidecar(self, index: int = 0) -> dict[str, Any]:
        if self.folder:
            return self.folder.sidecar(self.files[index])
        return next(map(read_sidecar, self.companions(index, ".json")), {})


def beside(image: Path, extension: str) -> Path:
    return image.with_name(Path(image.name.removesuffix(".gz")).stem + extension)


class ScanFiles(Settings):
    path: str | None = None
    """Each scan's image, with `{column}` from the participants table."""
    bids: str | None = None
    """A BIDS folder, in place of `path`. It may hold a `{column}` too."""
    subject: str | None = None
    """Each participant's BIDS label, such as `{participant_id}`. By default the id."""
    session: str | None = None
    """The BIDS session, or a `{column}` that holds it. Needed where a subject has several."""
    entities: dict[str, str] = Field(default_factory=dict)
    """Chooses among a session's images by their names, such as `{acq: fast, run: 1}`."""

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if (self.path is None) == (self.bids is None):
            raise ValueError("give either `path` or `bids`")
        if self.path and (self.subject or self.session or self.entities):
            raise ValueError("`subject`, `session` and `entities` go with `bids`, not with `path`")
        return self

    def find_images(
        self,
        context: Context,
        datatype: str,
        suffix: str,
        wanted: Callable[[BidsFolder], Entities] = lambda folder: {},
        extensions: tuple[str, ...] = NIFTI,
    ) -> tuple[dict[str, Images], dict[str, str]]:
        """Each participant's images, and for those who have none, the reason.

        `wanted` gives the entities that a folder's images must have, unless `entities` differs.
        """
        if self.path:
            paths, missing = context.paths.find(self.path, context.people)
            return {scan_id: Images([path]) for scan_id, path in paths.items()}, missing

        open_folder = cache(lambda text: BidsFolder(context.paths.existing(text)))
        patterns = self.bids, self.subject or context.id_pattern, self.session
        roots, subjects, sessions = (fill(text or "", context.people) for text in patterns)
        found, missing, near = {}, {}, {}
        for scan_id in context.people.ids:
            root, subject, session = roots[scan_id], subjects[scan_id], sessions[scan_id]
            if root is None or subject is None or session is None:
                missing[scan_id] = "a column in `bids`, `subject` or `session` is empty"
                continue
            folder = open_folder(root)
            chosen = self.entities | ({"ses": session} if session else {})
            entities = {**wanted(folder), **chosen}
            if files := folder.find(subject, datatype, suffix, entities, extensions):
                _refuse_sessions(files)
                images = Images([file.path for file in files], files, folder)
                if absent := next(filterfalse(Path.exists, images.paths), None):
                    missing[scan_id] = f"{absent} is a link to no file"
                else:
                    found[scan_id] = images
            elif folder.has_subject(subject):
                named = "".join(f" with {key}-{value}" for key, value in chosen.items())
                missing[scan_id] = f"{subject} has no {suffix} image{named} in {folder.root}"
            else:
                missing[scan_id] = f"no subject {subject} in {folder.root}"
                if similar := folder.similar_subject(subject):
                    near[subject] = folder.root / similar
        taken = {images.paths[0].parents[level] for images in found.values() for level in (1, 2)}
        if near := {subject: path for subject, path in near.items() if path not in taken}:
            subject, path = next(iter(near.items()))
            raise StudyError(
                f"no BIDS subject {some(near)}, but some under nearly that label: for {subject}, "
                f"{path}. Make the table's ids and the folders agree, or set `subject`."
            )
        return found, missing


def find_companion(
    context: Context, pattern: str | None, found: dict[str, Images], missing: dict[str, str]
) -> dict[str, Path]:
    """A further file that each scan needs. Those who lack it move from `found` to `missing`."""
    if pattern is None:
        return {}
    paths, lacking = context.paths.find(pattern, context.people.only(set(found)))
    refuse_folders(paths.values())
    missing |= lacking
    for scan_id in lacking:
        del found[scan_id]
    return paths


def find_lesion_masks(
    context: Context, pattern: str | None, found: dict[str, Images], warnings: list[str]
) -> dict[str, Path]:
    """Controls need none."""
    if pattern is None or not found:
        return {}
    paths, lacking = context.paths.find(pattern, context.people.only(set(found)))
    if not paths:
        raise StudyError(f"nobody has a `lesion` mask: {next(iter(lacking.values()))}.")
    refuse_folders(paths.values())
    if lacking:
        warnings.append(f"no lesion mask, so no lesions, for {some(lacking)}")
    return paths


def refuse_folders(paths: Iterable[Path]) -> None:
    if folder := next(filter(Path.is_dir, paths), None):
        raise StudyError(
            f"{folder}: is a folder. Name a file, if need be with a *; convert DICOM images to "
            "NIfTI first, as with dcm2niix."
        )


def _refuse_sessions(files: list[BidsFile]) -> None:
    if sessions := differing_entities(files).get("ses"):
        raise StudyError(
            f"{files[0].folder.parents[1]}: has sessions {some(sessions)}. Choose one with "
            '`session`, or give each a row of the participants table and set `session: "{column}"`.'
        )
