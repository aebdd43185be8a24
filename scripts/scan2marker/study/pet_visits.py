"""One PET visit in a study file, and what each participant's job needs of it."""

from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from scan2marker.errors import Problems, StudyError
from scan2marker.io.numbers import is_missing
from scan2marker.io.table import read_table
from scan2marker.study.bids import label
from scan2marker.study.conditions import Values
from scan2marker.study.files import fill, stamp
from scan2marker.study.inputs.base import Context
from scan2marker.study.pet_suv import Body, frame_factors, naming
from scan2marker.study.scan_files import Images, ScanFiles, find_companion

_BIDS_COLUMNS = {
    "weight": ("body_weight", "weight"),
    "height": ("height",),
    "sex": ("sex", "gender"),
}
_MOST_PROBLEMS = 10


class PetVisit(ScanFiles):
    """A PET scan: a NIfTI image, a folder with one DICOM series, or PET-BIDS."""

    units: Annotated[
        Literal["suv", "bq/ml", "kbq/ml"] | None,
        BeforeValidator(lambda text: text.lower() if isinstance(text, str) else text),
    ] = None
    """What a NIfTI image holds. By default its sidecar says."""
    window: tuple[float, float] | None = None
    """The minutes after injection over which a dynamic image is averaged, such as `[10, 30]`."""
    sidecar: dict[str, str] = Field(default_factory=dict)
    """PET-BIDS fields for NIfTI images, over those in the sidecar. Values may hold a `{column}`."""
    weight: str | None = None
    """Body weight in kg, as a `{column}`. By default from the DICOM header or the BIDS tables."""
    height: str | None = None
    """Height in cm or m, likewise. SUL features need it."""
    sex: str | None = None
    """M or F, likewise. SUL features need it."""
    mask: str | None = None
    """Your own lesions, as a NIfTI image or an RTSTRUCT file. Without it they are segmented."""
    structures: Values = Field(default_factory=list)
    """The names of the lesions in an RTSTRUCT that holds several. They get the labels 1, 2, ..."""
    search: str | None = None
    """A NIfTI mask within which lesions are segmented."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.mask and self.search:
            raise ValueError("`mask` replaces segmentation, so it cannot have a `search`")
        if self.structures and not self.mask:
            raise ValueError("`structures` needs a `mask` that is an RTSTRUCT file")
        if self.window and not 0 <= self.window[0] < self.window[1]:
            raise ValueError("`window` is a start and a later end, in minutes after injection")
        return self

    def locate_visits(self, context: Context) -> tuple[dict[str, dict[str, Any]], dict[str, str]]:
        """Each participant's `VisitFiles` as plain values, and why the others have none."""
        found, missing = self.find_images(context, "pet", "pet")
        masks = find_companion(context, self.mask, found, missing)
        regions = find_companion(context, self.search, found, missing)
        measures = {name: text for name in _BIDS_COLUMNS if (text := getattr(self, name))}
        given = {name: fill(text, context.people) for name, text in measures.items()}
        fields = {name: fill(text, context.people) for name, text in self.sidecar.items()}
        problems, visits, tables = Problems(), {}, cache(_body_columns)
        for scan_id, images in found.items():
            with problems.gather(), naming(images.paths[0]):
                cells = _from_bids_tables(images, tables) | _own(given, scan_id)
                body = Body.parse(*map(cells.get, _BIDS_COLUMNS))
                visits[scan_id] = {
                    "image": stamp(images.paths[0]),
                    "factors": self._factors(images, _own(fields, scan_id), body),
                    "body": asdict(body),
                    "mask": stamp(masks[scan_id]) if masks else None,
                    "structures": self.structures,
                    "search": stamp(regions[scan_id]) if regions else None,
                }
        if (more := len(problems.found) - _MOST_PROBLEMS) > 0:
            problems.found[_MOST_PROBLEMS:] = [f"{more} more scans have such problems."]
        problems.raise_any()
        return visits, missing

    def _factors(self, images: Images, fields: dict[str, str], body: Body) -> list[float] | None:
        path, *others = images.paths
        if others:
            raise StudyError(f"there is also {others[0].name}; choose one with `entities`")
        if path.is_dir():
            from scan2marker.study.pet_dicom import check_series  # only DICOM pays for pydicom

            check_series(path, body)
            return None
        if path.suffix.lower() in (".dcm", ".ima"):
            raise StudyError("give the DICOM series' folder, not one of its files")
        sidecar = images.sidecar() | fields | ({"Units": self.units} if self.units else {})
        if "Units" not in sidecar:
            raise StudyError("its units are unknown; set `units` to suv or Bq/mL")
        return frame_factors(sidecar, body.weight, self.window)


def _own(columns: dict[str, dict[str, str | None]], scan_id: str) -> dict[str, str]:
    """One participant's cells, without the empty ones."""
    cells = {name: column[scan_id] or "" for name, column in columns.items()}
    return {name: cell for name, cell in cells.items() if not is_missing(cell)}


def _from_bids_tables(images: Images, tables: Any) -> dict[str, str]:
    """Weight, height and sex from participants.tsv and, above it, the subject's sessions.tsv."""
    if images.folder is None:
        return {}
    root, entities = images.folder.root, images.files[0].entities
    subject = f"sub-{entities['sub']}"
    person = tables(root / "participants.tsv", "participant_id").get(entities["sub"], {})
    sessions = tables(root / subject / f"{subject}_sessions.tsv", "session_id")
    return person | sessions.get(entities.get("ses"), {})


def _body_columns(path: Path, key: str) -> dict[str, dict[str, str]]:
    if not path.is_file():
        return {}
    table = read_table(path, [key])
    ids = [label("sub" if key == "participant_id" else "ses", name) for name in table.text(key)]
    columns: dict[str, Any] = {
        name: dict(zip(ids, table.text(column), strict=True))
        for name, spellings in _BIDS_COLUMNS.items()
        if (column := table.find(*spellings))
    }
    return {person: _own(columns, person) for person in ids}
