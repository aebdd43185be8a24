"""One scan, from its files to its connectomes."""

import logging
from dataclasses import dataclass

import numpy as np
import pandas as pd

from scan2marker.atlases.atlas import Atlas
from scan2marker.dwi.acquisition import Acquisition, Options
from scan2marker.dwi.anatomy import t1_like
from scan2marker.dwi.connectome import catchments, edge_matrices, end_regions
from scan2marker.dwi.flips import check_axes
from scan2marker.dwi.fod import estimate_deconvolution, find_peaks
from scan2marker.dwi.microstructure import fit_weights
from scan2marker.dwi.prepare import prepare
from scan2marker.dwi.regions import Parcellation, atlas_regions, own_regions
from scan2marker.dwi.segments import cut_streamlines
from scan2marker.dwi.tensor import fit_tensors
from scan2marker.dwi.tracking import track
from scan2marker.dwi.tractogram import Tractogram, read_tractogram
from scan2marker.errors import ScanRejected
from scan2marker.images.image import Image
from scan2marker.images.nifti import read_mask

log = logging.getLogger(__name__)

LEAST_INSIDE = 0.5


@dataclass(frozen=True)
class Result:
    matrices: dict[str, np.ndarray]
    """By edge weight: microstructure, count, length and fa."""
    regions: Parcellation
    measures: dict[str, float | str]
    notes: list[str]
    tractogram: Tractogram
    weights: np.ndarray
    contrast: Image
    """The mean attenuation within the brain."""
    colour_fa: Image
    """Red is left to right, green back to front and blue bottom to top, in the world."""
    errors: Image
    """The fit's relative error; 0 where no streamline runs."""


def process_scan(
    scan: Acquisition, options: Options, regions: Atlas | pd.DataFrame | None
) -> Result:
    """`regions` is an atlas to register, or else the table of the scan's own parcellation."""
    lesion = read_mask(scan.lesion) if scan.lesion else None
    prepared = prepare(scan, options, lesion)
    series, brain, grid = prepared.series, prepared.brain, prepared.series.image
    attenuation = series.attenuation(brain)
    tensors = fit_tensors(attenuation, series.bvals, series.vectors)
    if scan.check_gradients:
        check_axes(series, brain, tensors, scan.runs[0][2], scan.gradient_axes)

    if isinstance(regions, Atlas):
        found = atlas_regions(prepared, regions, lesion)
    else:
        assert scan.parcellation
        found = own_regions(prepared, scan.parcellation, regions)
    catchment = catchments(found.labels)

    log.info("Deconvolving")
    deconvolution = estimate_deconvolution(attenuation, series.bvals, series.vectors, tensors)
    fods = deconvolution.fit(attenuation)
    if scan.tractogram:
        tractogram = read_tractogram(scan.tractogram)
    else:
        log.info("Tracking %d streamlines", options.streamlines)
        tractogram = track(
            fods,
            grid.like(brain),
            tensors.fa / tensors.single_fibre_fa(),
            prepared.lesion_voxels(lesion)[brain],
            options.streamlines,
            options.seed,
            accept=lambda lines: end_regions(lines, catchment).min(axis=1) > 0,
        )
        if len(tractogram) < options.streamlines:
            prepared.notes.append(f"only {len(tractogram):,} streamlines ended in regions")
    ends, lengths = end_regions(tractogram, catchment), tractogram.lengths()
    connecting = ends.all(axis=1) & (ends[:, 0] != ends[:, 1])
    if not connecting.any():
        raise ScanRejected("no streamline joins two regions; are they in the image's space?")

    log.info("Fitting the streamlines' weights")
    segments = cut_streamlines(tractogram, brain, grid.affine)
    inside = segments.records["length"].sum(dtype=np.int64) * segments.unit / lengths.sum()
    if inside < LEAST_INSIDE:
        raise ScanRejected(
            f"only {inside:.0%} of the streamlines' length lies within the brain mask"
        )
    peaks, volume = find_peaks(fods), float(grid.spacing.prod())
    fit = fit_weights(segments, attenuation, peaks, series.bvals, series.vectors, volume)
    fa = segments.mean_along(tensors.fa)

    errors, colours = np.zeros(brain.shape, np.float32), np.zeros((*brain.shape, 3), np.float32)
    errors[tuple(np.argwhere(brain)[segments.voxels].T)] = fit.errors
    in_world = tensors.direction @ (grid.affine[:3, :3] / grid.spacing).T
    colours[brain] = np.abs(in_world) * tensors.fa[:, None]
    measures = prepared.measures | {
        "brain_ml": brain.sum() * volume / 1000,
        "missing_regions": int((~found.present).sum()),
        "streamlines": len(tractogram),
        "connecting": float(connecting.mean()),
        "fit_error": float(np.median(fit.errors)),
        "fit_iterations": fit.iterations,
    }
    matrices = edge_matrices(ends, found.present, lengths, fit.weights, fa)
    pictured = t1_like(series, brain), grid.like(colours), grid.like(errors)
    return Result(matrices, found, measures, prepared.notes, tractogram, fit.weights, *pictured)
