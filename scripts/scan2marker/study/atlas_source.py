"""An input's `atlas`: a name, or the user's own label image or table of coordinates."""

import hashlib
import re
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from pydantic import AfterValidator, Discriminator, PositiveFloat, Tag, model_validator

from scan2marker.errors import StudyError, nearest
from scan2marker.features.region_table import NAME_COLUMNS, read_regions
from scan2marker.io.names import fold
from scan2marker.io.table import Table, read_table
from scan2marker.study.atlases import ATLAS_NAMES, needs_download
from scan2marker.study.files import stamp
from scan2marker.study.inputs.base import Context
from scan2marker.study.settings import Settings

USUAL_SIZE = 120


class OwnAtlas(Settings):
    """A label image, or without one, spheres at the coordinates in `regions`."""

    image: str | None = None
    """A volume of whole numbers, with 0 outside the regions. For raw scans, in MNI space."""
    regions: str | None = None
    """A table with `id` and `name`; for spheres `name`, `x`, `y`, `z` and perhaps `radius`.
    It may have a `network`."""
    radius: PositiveFloat = 6
    """Of spheres whose table gives none, in mm."""

    @model_validator(mode="after")
    def _has_a_file(self) -> Self:
        if not (self.image or self.regions):
            raise ValueError("give a label `image`, or coordinates as `regions`")
        return self


def _known(name: str) -> str:
    if "." in name:
        raise ValueError("write a file as `atlas: {image: FILE}` or `atlas: {regions: FILE}`")
    if name not in ATLAS_NAMES:
        raise ValueError(f"there is no atlas {name!r}.{nearest(name, ATLAS_NAMES)}")
    return name


AtlasSetting = Annotated[
    Annotated[str, AfterValidator(_known), Tag("[name]")] | Annotated[OwnAtlas, Tag("[own]")],
    Discriminator(lambda value: "[name]" if isinstance(value, str) else "[own]"),
]


def locate_atlas(atlas: str | OwnAtlas, context: Context) -> dict[str, Any]:
    """The settings of the job that prepares it, with about how many regions it has."""
    if isinstance(atlas, str):
        size = re.search(r"\d\d+$", atlas)
        return {"named": atlas, "folder": atlas, "count": int(size[0]) if size else USUAL_SIZE}
    image = stamp(context.paths.existing(atlas.image)) if atlas.image else None
    table = None
    if atlas.regions:
        path = context.paths.existing(atlas.regions)
        table = _labels(path) if image else _spheres(path, atlas.radius)
    digest = hashlib.sha256(repr((image and image["path"], table)).encode()).hexdigest()[:8]
    count = len(table["name"]) if table else USUAL_SIZE
    return {
        "named": None,
        "folder": f"own_{digest}",
        "count": count,
        "image": image,
        "table": table,
    }


def atlas_setup(about: dict[str, Any]) -> list[str]:
    """What `setup` must make, because it needs the network."""
    return [f"work/atlases/{about['folder']}"] * needs_download(about["named"] or "")


def _labels(path: Path) -> dict[str, list[Any]]:
    regions = read_regions(path)
    columns: dict[str, list[Any]] = {"name": regions.names}
    if regions.ids:
        columns["id"] = list(map(int, regions.ids))
    with suppress(StudyError):  # a lookup table without a header names no networks
        table = read_table(path, NAME_COLUMNS)
        if networks := _networks(table, table.text(table.find(*NAME_COLUMNS) or "name")):
            columns["network"] = [networks[name] for name in regions.names]
    return columns


def _spheres(path: Path, usual_radius: float) -> dict[str, list[Any]]:
    table = read_table(path, (*NAME_COLUMNS, "x"))
    if named := table.find(*NAME_COLUMNS):
        read_regions(path)  # refuses names that are empty or repeated
    names = table.text(named) if named else [str(row + 1) for row in range(len(table))]
    sized = table.find("radius", "radius_mm")
    centres = table.matrix("xyz")
    radii = table.numbers(sized) if sized else np.full(len(table), usual_radius, float)
    if (bad := np.flatnonzero(np.isnan(centres).any(axis=1) | ~(radii > 0))).size:
        raise StudyError(f"{table.place(bad[0])}: a sphere needs x, y, z and a radius above 0.")
    if len(table) < 2:
        raise StudyError(f"{path}: has one sphere. Give two or more.")
    columns = {"name": names, **dict(zip("xyz", centres.T.tolist(), strict=True))}
    networks = list(_networks(table, names).values())
    return columns | {"radius": radii.tolist()} | ({"network": networks} if networks else {})


def _networks(table: Table, names: list[str]) -> dict[str, str]:
    """Each region's, in its first spelling. A region without one is its own."""
    if not table.find("network"):
        return {}
    cells = table.text("network")
    spellings = {fold(cell): cell for cell in reversed(cells)}
    return {name: spellings[fold(cell)] or name for name, cell in zip(names, cells, strict=True)}
