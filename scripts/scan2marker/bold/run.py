"""One run on disk, and the same run once it lines up with the atlas."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from scan2marker.bold.voxels import Voxels
from scan2marker.errors import StudyError
from scan2marker.images.image import Image
from scan2marker.images.nifti import ImageFile
from scan2marker.images.registration import Transform
from scan2marker.study.bold_steps import PLAUSIBLE_TR


@dataclass(frozen=True)
class RunFiles:
    path: str
    tr: float | None = None
    """From the study file or the sidecar, either of which wins over the header."""
    slice_timing: list[float] | None = None
    slice_direction: str = "k"
    confounds: str | None = None
    mask: str | None = None

    def seconds_per_volume(self, file: ImageFile) -> float:
        tr = self.tr or file.seconds_per_volume
        remedy = "Set `tr` in seconds, as a `{column}` if scans differ."
        if self.tr is None and tr == 1:
            raise StudyError(
                f"{file.path}: its header has a TR of exactly 1, which programs write when they "
                f"do not know it. {remedy}"
            )
        if not tr or not PLAUSIBLE_TR[0] <= tr <= PLAUSIBLE_TR[1]:
            raise StudyError(f"{file.path}: its header has an implausible TR of {tr} s. {remedy}")
        return tr


@dataclass(frozen=True)
class Run:
    voxels: Voxels
    confounds: pd.DataFrame
    """A row for each volume of `voxels`, under fMRIPrep's current column names."""
    transform: Transform
    """The atlas's space is fixed, and the run's is moving."""
    tissues: Callable[[], dict[str, np.ndarray]]
    """The columns of `voxels` in `white_matter` and `csf`, found only if they are asked for."""
    background: Image
    outlines: list[Image] = field(default_factory=list)
    dice: float = np.nan
