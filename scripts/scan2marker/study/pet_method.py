"""What a PET job is told: the method, and a visit's files."""

from dataclasses import dataclass, field
from typing import Literal

from pydantic import Field

from scan2marker.study.pet_suv import Body
from scan2marker.study.settings import Settings


class Segmentation(Settings):
    min_suv: float = Field(default=2.0, gt=0)
    """A lesion must reach this SUV."""
    min_volume: float = Field(default=0.05, ge=0)
    """How many connected mL must reach `min_suv`, so that a speck of noise is no lesion."""
    grow: float = Field(default=0.4, gt=0, lt=1)
    """The first region grows down to this share of the seed's height above the background."""
    radius: int = Field(default=3, ge=1, le=15)
    """The contour compares means within this many pixels."""
    stop: float = Field(default=0.25, gt=0, lt=1)
    """A slice is free of disease below this share of the seed slice's contrast."""


class Method(Settings):
    """What happens to every scan."""

    rows: Literal["patient", "lesion"] = "patient"
    """A row for the hottest lesion of each scan, or for every lesion."""
    segmentation: Segmentation = Segmentation()
    """Used when there is no `mask`."""
    bins: int = Field(default=64, ge=2, le=1024)
    """Grey levels over each lesion's range."""
    bin_width: float | None = Field(default=None, gt=0)
    """Grey levels of this width in SUV, from 0, in place of `bins`."""
    voxel_size: float | None = Field(default=None, ge=0.5, le=10)
    """Resample lesions to cubic voxels of this many mm before computing features."""
    match: Literal["label", "overlap"] = "label"
    """Whether a label in your masks means the same lesion at both visits. Other lesions, and
    segmented ones, are matched by overlap."""


@dataclass(frozen=True)
class VisitFiles:
    """One visit, as a job receives it."""

    image: str
    factors: list[float] | None
    """What turns each volume of a NIfTI image into its part of the SUV. None for DICOM."""
    body: Body = field(default_factory=Body)
    mask: str | None = None
    structures: list[str] = field(default_factory=list)
    search: str | None = None
