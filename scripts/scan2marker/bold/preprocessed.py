"""A run that already lies in the atlas's space, read once and never held whole."""

from functools import cache
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from scan2marker.atlases.atlas import Atlas
from scan2marker.bold.confounds import confounds_table
from scan2marker.bold.run import Run, RunFiles
from scan2marker.bold.tissues import pure_voxels, template_tissues
from scan2marker.bold.voxels import gather
from scan2marker.errors import ScanRejected, StudyError
from scan2marker.images.nifti import ImageFile, read_mask
from scan2marker.images.registration import Transform
from scan2marker.images.resample import resample, resample_labels
from scan2marker.images.template import mni_template
from scan2marker.study.bold_steps import BoldSteps


def preprocessed_run(
    files: RunFiles, file: ImageFile, atlas: Atlas, steps: BoldSteps, in_mni: bool
) -> Run:
    """Without a mask, the brain is the atlas's regions and, in MNI space, the template's brain."""
    table = pd.DataFrame(index=range(file.count))
    if files.confounds:
        table = confounds_table(Path(files.confounds))
        if len(table) != file.count:
            raise ScanRejected(
                f"{Path(files.confounds).name} has {len(table)} rows for {file.count} volumes"
            )
    first = steps.drop_volumes
    if first is None:
        unsteady = table.filter(like="non_steady_state").any(axis=1)
        first = int(unsteady.cummin().sum())
    if file.count - first < 3:
        raise ScanRejected(f"too short: {first} of {file.count} volumes are not in a steady state")

    grid = file.grid()
    if files.mask:
        brain = resample_labels(read_mask(files.mask), grid, name="the brain mask").data
    else:
        brain = atlas.picture(grid).data > 0
        if in_mni:
            brain |= resample(mni_template().brain, grid, order=0).data
    volumes = islice(file.volumes(), first, None)
    voxels = gather(volumes, file.count - first, grid.like(brain), steps.smoothing)
    if not voxels.usable.any():
        raise ScanRejected(f"{file.path.name} has no varying voxel where the atlas or mask lies")

    usable = voxels.image(voxels.usable)

    def tissues() -> dict[str, np.ndarray]:
        maps = template_tissues() if in_mni else {}
        return {name: voxels.within(pure_voxels(maps[name], usable)) for name in maps}

    background = voxels.image(voxels.values.mean(axis=0))
    table = table[first:].reset_index(drop=True)
    return Run(voxels, table, Transform(np.eye(4)), cache(tissues), background, [usable])


def refuse_scanner_space(files: RunFiles, atlas: Atlas) -> None:
    """For an image that is only assumed to be preprocessed: a raw one would give wrong signals."""
    file = ImageFile(files.path)
    on_its_grid = atlas.labels is not None and np.allclose(
        file.affine[:3, :3], atlas.labels.affine[:3, :3], atol=1e-3
    )
    if file.in_scanner_space and not on_its_grid:
        raise StudyError(
            f"{file.path}: its header gives scanner coordinates. Add `preprocessed: false` to the "
            "input if the images are raw, or `preprocessed: true` if they lie in the atlas's space."
        )
