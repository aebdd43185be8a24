"""A scan's regions, from its own parcellation or from an atlas in the template's space."""

import logging
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from scan2marker.atlases.atlas import Atlas, label_atlas
from scan2marker.dwi.anatomy import fill_lesions, fit_template, t1_like
from scan2marker.dwi.connectome import label_grid
from scan2marker.dwi.freesurfer import freesurfer_regions, is_aparc_aseg
from scan2marker.dwi.prepare import Prepared
from scan2marker.errors import ScanRejected, StudyError
from scan2marker.images.image import Image
from scan2marker.images.nifti import read_labels
from scan2marker.images.resample import Mapping, coarsened, resample
from scan2marker.images.template import SPACING_MM

log = logging.getLogger(__name__)

LEAST_COVERAGE = 0.5
MOST_REGIONS = 2000


@dataclass(frozen=True)
class Parcellation:
    names: list[str]
    labels: Image
    """In the world of the prepared series. Region k has label k + 1."""
    present: np.ndarray
    """False for a region that the parcellation lacks, or that lies mostly outside the scan."""


def own_regions(prepared: Prepared, path: Path, table: pd.DataFrame | None) -> Parcellation:
    """`table` has `id` and `name`. Without one, labels other than FreeSurfer's are the names."""
    image = read_labels(path)
    if table is None and is_aparc_aseg(image.data):
        table = freesurfer_regions()
    if table is None and len(np.unique(image.data)) > MOST_REGIONS:
        raise ScanRejected(f"{path.name} has over {MOST_REGIONS} labels: is it a parcellation?")
    try:
        atlas = label_atlas(image, table)
    except StudyError:
        raise ScanRejected(f"{path.name} holds fewer than two of the regions") from None
    assert atlas.labels
    to_labels, to_scan = prepared.mappings(image)
    labels = resample(atlas.labels, label_grid(prepared.series.image), to_labels, order=0)
    if not labels.data.any():
        raise ScanRejected(f"{path.name} does not overlap the image in world coordinates")
    return _regions(atlas, labels, prepared.field_of_view, to_scan)


def atlas_regions(prepared: Prepared, atlas: Atlas, lesion: Image | None) -> Parcellation:
    """Through the T1w where there is one. The diffusion mask strips its skull."""
    log.info("Registering to the template")
    to_anatomy, grid = prepared.to_t1w, prepared.series.image
    anatomy = prepared.t1w or t1_like(prepared.series, prepared.brain)
    if lesion is not None and prepared.in_t1w(lesion):
        anatomy = fill_lesions(anatomy, resample(lesion, anatomy, order=0).data)
    elif lesion is not None:
        voxels = grid.like(prepared.lesion_voxels(lesion))
        anatomy = fill_lesions(anatomy, resample(voxels, anatomy, to_anatomy.to_fixed, 0).data)
    anatomy = coarsened(anatomy, SPACING_MM)
    brain, scanned = (
        resample(mask, anatomy, to_anatomy.to_fixed, order=0).data
        for mask in (grid.like(prepared.brain), prepared.field_of_view)
    )
    fit = fit_template(anatomy, brain, scanned)
    prepared.measures["template_dice"] = fit.overlap

    to_scan = fit.transform.then(np.linalg.inv(to_anatomy.matrix))
    fine = label_grid(grid)
    members = atlas.members(to_scan.to_fixed(fine.points())).tocoo()
    fine.data.reshape(-1)[members.col] = members.row + 1
    return _regions(atlas, fine, prepared.field_of_view, to_scan.to_moving)


def _regions(atlas: Atlas, labels: Image, scanned: Image, to_scan: Mapping | None) -> Parcellation:
    sizes = np.bincount(labels.data.ravel(), minlength=len(atlas.names) + 1)[1:]
    present = (sizes > 0) & (atlas.coverage(scanned, to_scan) >= LEAST_COVERAGE)
    if present.sum() < 2:
        raise ScanRejected("fewer than two regions lie within the image")
    return Parcellation(atlas.names, labels, present)
