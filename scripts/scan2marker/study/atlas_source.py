"""An input's `atlas`: a name, or the user's own label image or table of coordinates."""

import hashlib
import re
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from pydantic import AfterValidator, Discriminator, PositiveFloat, Tag, model_validator

from scan2marker.errors import StudyError, nearest
from scan2marker.features.region_table import NAME_COLUMNS, read_regions
from scan2marker.io.names import fold
from scan2marker.io.table import read_table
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
    table = _region_table(context.paths.existing(atlas.regions), atlas) if atlas.regions else None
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


def _region_table(path: Path, atlas: OwnAtlas) -> dict[str, list[Any]]:
    table = read_table(path, (*NAME_COLUMNS, "x"))
    if not atlas.image and not table.find(*NAME_COLUMNS):
        columns: dict[str, list[Any]] = {"name": [str(row + 1) for row in range(len(table))]}
    else:
        regions = read_regions(path)
        columns = {"name": regions.names}
    if atlas.image and regions.ids:
        if len(set(regions.ids)) < len(regions.ids) or "nan" in regions.ids:
            raise StudyError(f"{path}: an id is empty or repeated. Give each region its label.")
        columns["id"] = [int(label) for label in regions.ids]
    if not atlas.image:
        radius = table.find("radius", "radius_mm")
        columns |= {axis: table.numbers(axis).tolist() for axis in "xyz"}
        columns["radius"] = (
            table.numbers(radius).tolist() if radius else [atlas.radius] * len(table)
        )
        numbers = np.array([columns[key] for key in ("x", "y", "z", "radius")])
        if np.isnan(numbers).any() or (numbers[3] <= 0).any() or len(table) < 2:
            raise StudyError(f"{path}: give two spheres or more, each with x, y, z and a radius.")
    if table.find("network"):
        names = table.find(*NAME_COLUMNS)
        rows = map(fold, table.text(names) if names else columns["name"])
        network = dict(zip(rows, table.text("network"), strict=True))
        columns["network"] = [network[fold(name)] or name for name in columns["name"]]
    return columns
