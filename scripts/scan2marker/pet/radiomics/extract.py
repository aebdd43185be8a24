"""All 108 features of one lesion."""

import numpy as np
from numpy.typing import ArrayLike

from scan2marker.images.boxes import bounds
from scan2marker.pet.radiomics import matrices, texture, uptake
from scan2marker.pet.radiomics.box import MAX_LEVELS, crop, quantise
from scan2marker.pet.radiomics.catalogue import NAMES
from scan2marker.pet.radiomics.coding import coding_features
from scan2marker.pet.radiomics.mesh import area_and_volume
from scan2marker.pet.radiomics.peak import global_peak


@np.errstate(divide="ignore", invalid="ignore")
def lesion_features(
    suv: np.ndarray,
    mask: np.ndarray,
    spacing: ArrayLike,
    *,
    bins: int = 64,
    bin_width: float | None = None,
    lean_fraction: float = np.nan,
) -> dict[str, float]:
    """Features by name; NaN where one is undefined, as for a single voxel or grey level.

    `suv` and `mask` are 3D with axes in RAS order, and `spacing` is in mm. `bin_width`, in SUV,
    replaces `bins`. `lean_fraction` is lean body mass over weight, for the SUL features.
    """
    mask, spacing = np.asarray(mask, dtype=bool), np.asarray(spacing, dtype=np.float64)
    if suv.ndim != 3 or suv.shape != mask.shape or not mask.any():
        raise ValueError("the mask must have the 3D image's shape and at least one voxel")
    if not 1 <= bins <= MAX_LEVELS:
        raise ValueError(f"bins must be from 1 to {MAX_LEVELS}, not {bins}")
    tight = bounds(mask)
    box = crop(suv, mask, tight)
    if not np.isfinite(box.suv).all():
        raise ValueError("the image must be finite in and round the lesion")
    size = box.voxels.size
    moments = uptake.statistics(box.suv[box.inside])
    unmasked, top = quantise(box.suv, moments[0], moments[1], bins, bin_width)
    levels = unmasked * box.inside

    steps = box.direction_steps
    near = matrices.neighbours(levels, steps)
    counted, distance, dependence = matrices.tones_and_dependence(levels, box.voxels, near, top)
    histogram = dependence.sum(axis=1)
    pairs = matrices.pairs(levels, box.voxels, steps, top)
    pairs = pairs + pairs.T
    shares = pairs / pairs.sum()
    runs = matrices.runs(levels, box, steps, near, histogram)
    area, mesh_volume = area_and_volume(box, spacing)

    values = np.array(
        [
            *texture.cooccurrence(pairs),
            texture.correlation(shares),
            *texture.emphases(runs, np.arange(1, runs.shape[1] + 1), 13 * size),
            *texture.tone_difference(counted, distance),
            *texture.emphases(*matrices.zones(levels, box, near, top), size),
            *(texture.cooccurrence(shares) if pairs.any() else [np.nan] * 6),
            *uptake.indices(
                moments=moments,
                surface=uptake.surface_statistics(levels, box),
                bits=texture.entropy(histogram / size),
                sul_peak=lean_fraction * global_peak(suv, mask, tight, spacing),
                area=area,
                mesh_volume=mesh_volume,
                voxel_volume=size * spacing.prod(),
            ),
            *coding_features(unmasked, box),
            *texture.dependence(dependence),
        ]
    )
    values[np.isinf(values)] = np.nan
    return dict(zip(NAMES, values.tolist(), strict=True))
