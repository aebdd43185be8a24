"""From a raw run to realigned brain voxels that know their place in the template."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
import pandas as pd
from nibabel.affines import from_matvec
from nibabel.orientations import io_orientation
from scipy import ndimage

from scan2marker.bold.motion import correct_slice_timing, estimate_motion, realign
from scan2marker.bold.run import Run, RunFiles
from scan2marker.bold.tissues import pure_voxels, segment
from scan2marker.bold.voxels import gather
from scan2marker.errors import ScanRejected
from scan2marker.images.image import Image
from scan2marker.images.masks import dice, epi_brain, grown
from scan2marker.images.nifti import ImageFile, read_mask, read_series, read_volume
from scan2marker.images.registration import Transform
from scan2marker.images.resample import Mapping, resample, resample_labels
from scan2marker.images.template import Normalisation, align, evened, mni_template, normalise
from scan2marker.io.confounds import MOTION
from scan2marker.study.bold_steps import BoldSteps

PLAUSIBLE_WIDTH_MM = (100, 600)


@dataclass
class RawScan:
    """One person's runs. The first is registered to the template, and the others to the first."""

    steps: BoldSteps
    t1w: str | None = None
    lesion: str | None = None
    _first: Normalisation | None = None
    _lesion: Image | None = None

    def run(self, files: RunFiles, file: ImageFile) -> Run:
        series, motion = self._realigned(files, file)
        fit = self._register(series.like(series.data.mean(axis=3)), file)
        template = mni_template()
        expected = resample(template.brain, series, fit.to_epi.to_fixed, order=0)
        if not expected.data.any():
            raise ScanRejected("registration failed: the template ended up outside the image")
        found = resample(fit.epi.like(epi_brain(fit.epi)), series, order=0).data
        overlap = dice(found, expected.data)
        if overlap >= self.steps.min_dice:
            self._first = self._first or fit

        # Dropout near air has no signal to give, whereas a dark nucleus within the brain has.
        even = resample(fit.epi, series).data
        bright = ndimage.binary_fill_holes(even > np.median(even[expected.data]) / 2)
        brain = series.like(bright & grown(expected, series.spacing.max()))
        count = series.data.shape[3]
        voxels = gather(np.moveaxis(series.data, 3, 0), count, brain, self.steps.smoothing)
        if not voxels.usable.any():
            raise ScanRejected(f"{file.path.name} does not change over time")

        def tissues() -> dict[str, np.ndarray]:
            usable, mapping = voxels.image(voxels.usable), self._to_anatomy(fit.to_epi)
            return {
                name: voxels.within(pure_voxels(probability, usable, mapping))
                for name, probability in self._tissue_maps.items()
            }

        white = resample(template.white, series, fit.to_epi.to_fixed)
        table = pd.DataFrame(motion, columns=MOTION)
        return Run(voxels, table, fit.to_epi, cache(tissues), fit.epi, [expected, white], overlap)

    def _realigned(self, files: RunFiles, file: ImageFile) -> tuple[Image, np.ndarray]:
        _check_head(file)
        series = _centred(read_series(file.path))
        steady = np.asfortranarray(series.data[..., self.steps.dropped(raw=True) :])
        series = series.like(np.nan_to_num(steady, copy=False, posinf=0, neginf=0))
        # Motion is estimated first, because slice timing mixes neighbouring volumes.
        matrices, motion = estimate_motion(series)
        if self.steps.slice_timing and files.slice_timing:
            axis, sign = io_orientation(file.affine)["ijk".index(files.slice_direction[0])]
            step = -int(sign) if "-" in files.slice_direction else int(sign)
            onsets = np.array(files.slice_timing)[::step]
            correct_slice_timing(series.data, onsets, int(axis), files.seconds_per_volume(file))
        realign(series, matrices)
        return series, motion

    def _register(self, mean: Image, file: ImageFile) -> Normalisation:
        first = self._first
        if first is None:
            drawn_on = ImageFile(self.t1w) if self.t1w else file
            _check_head(drawn_on)
            if self.lesion:
                mask = resample_labels(
                    read_mask(self.lesion), drawn_on.grid(), name="the lesion mask"
                )
                self._lesion = _centred(mask)
            t1w = _centred(read_volume(self.t1w)) if self.t1w else None
            return normalise(mean, t1w, self._lesion, self.steps.registration)
        epi = evened(mean)
        brains = [image.like(epi_brain(image)) for image in (first.epi, epi)]
        rigid = align(first.epi, brains[0], epi, brains[1])
        return Normalisation(first.to_epi.then(rigid.matrix), epi)

    @property
    def _anatomy(self) -> tuple[Image, Transform]:
        """The image that tissues are read from, and the template's way to it."""
        first = self._first
        assert first
        return (
            (first.t1w, first.to_t1w) if first.t1w and first.to_t1w else (first.epi, first.to_epi)
        )

    def _to_anatomy(self, to_epi: Transform) -> Mapping:
        """The two transforms share their warp, so only their matrices differ."""
        return Transform(self._anatomy[1].matrix @ np.linalg.inv(to_epi.matrix)).to_moving

    @cached_property
    def _tissue_maps(self) -> dict[str, Image]:
        image, transform = self._anatomy
        maps = segment(image, transform.to_fixed)
        if self._lesion:
            healthy = ~resample(self._lesion, image, order=0).data
            maps = {name: image.like(tissue.data * healthy) for name, tissue in maps.items()}
        return maps


def _centred(image: Image) -> Image:
    """In canonical order, with the world's origin at its centre.

    The same scan stored in another axis order then has the same affine to the last bit. That
    matters, because registration can turn a header's rounding into half a millimetre.
    """
    image = image.canonical()
    linear = image.affine[:3, :3].round(4) + 0.0
    return Image(image.data, from_matvec(linear, -linear @ (np.array(image.shape) - 1) / 2))


def _check_head(file: ImageFile) -> None:
    if not file.oriented:
        raise ScanRejected(f"{file.path.name} has no orientation, so left and right are unknown")
    width = (file.grid().spacing * file.shape).max()
    if not PLAUSIBLE_WIDTH_MM[0] <= width <= PLAUSIBLE_WIDTH_MM[1]:
        raise ScanRejected(
            f"{file.path.name} is {width:.3g} mm wide, which is no human head; check its voxel "
            "size, or set `preprocessed: true` if it lies in the atlas's space"
        )
