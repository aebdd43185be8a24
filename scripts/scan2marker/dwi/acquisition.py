"""One scan's files and the choices that apply to it."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Acquisition:
    runs: list[tuple[Path, Path, Path]]
    """Image, .bval and .bvec of each run. They share a session and a protocol."""
    phase_encoding: str | None = None
    """The axis of the first image, as BIDS names it: i, j or k."""
    preprocessed: bool = False
    fsl_gradients: bool = True
    """False for QSIPrep's, which are in plain voxel axes."""
    gradient_axes: str = "x,y,z"
    check_gradients: bool = True
    t1w: Path | None = None
    t1w_aligned: bool = False
    """Whether the T1w already lies in the diffusion image's world, as QSIPrep's does."""
    mask: Path | None = None
    tractogram: Path | None = None
    parcellation: Path | None = None
    lesion: Path | None = None


@dataclass(frozen=True)
class Options:
    """The study file's settings of the same names."""

    seed: int
    streamlines: int
    max_motion: float = 3.0
