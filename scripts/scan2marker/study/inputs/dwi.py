"""Diffusion images: the settings, and where each scan's files are."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from scan2marker.errors import Problems, ScanRejected, StudyError, some
from scan2marker.features.region_table import read_regions
from scan2marker.io.numbers import is_missing
from scan2marker.study.atlas_source import AtlasSetting, atlas_setup, locate_atlas
from scan2marker.study.conditions import Values
from scan2marker.study.dwi_runs import Run, choose_runs
from scan2marker.study.files import fill, stamp
from scan2marker.study.inputs.base import Context, GraphInput, Located
from scan2marker.study.scan_files import (
    Images,
    ScanFiles,
    beside,
    find_companion,
    find_lesion_masks,
    refuse_folders,
)

FREESURFER_T1W = ("brain.mgz", "T1.mgz", "orig.mgz")
MEASURES = ("snr", "motion_mm", "brain_ml", "connecting", "fit_error", "missing_regions")


class DwiInput(ScanFiles, GraphInput):
    """Diffusion images, raw or from QSIPrep, with .bval and .bvec files beside them."""

    batch_size = 1
    recipe = (*GraphInput.recipe, "streamlines")
    motion = "motion_mm"
    alike = ("shells", "voxel_mm", "anatomy")
    worst_first = "fit_error"

    kind: Literal["dwi"]
    parcellation: str | None = None
    """Each scan's label image, such as FreeSurfer's aparc+aseg.mgz. It lies in the T1w's space if
    there is a T1w, unless it has the diffusion image's grid."""
    regions: str | None = None
    """The parcellation's table, with `id` and `name`. FreeSurfer's needs none."""
    atlas: AtlasSetting | None = None
    """An atlas in MNI space to register, where there is no `parcellation`: a name, or your own as
    `{image: ..., regions: ...}`. By default `conn132`."""
    t1w: str | None = None
    """Each scan's T1w image, or `none`. By default FreeSurfer's beside the parcellation, or else
    the BIDS folder's."""
    mask: str | None = None
    """Each scan's brain mask, in the diffusion image's space."""
    lesion: str | None = None
    """Each scan's lesion mask, in the same space as a parcellation. Controls need no file."""
    tractogram: str | None = None
    """Each scan's streamlines (tck, trk or trx), in place of tracking."""
    preprocessed: bool | None = None
    """Skip denoising and the correction of motion, eddy currents and distortion. By default for
    images named `desc-preproc`, and always with a `tractogram`."""
    phase_encoding: Literal["i", "j", "k"] | None = None
    """The image's phase-encoding axis, where no sidecar gives it."""
    gradient_axes: str = "x,y,z"
    """Mends wrong .bvec files: `-x,y,z` negates their first row, and `y,x,z` swaps two. A
    `{column}` gives each scan its own, with an empty cell for no change."""
    trust_gradients: Values = Field(default_factory=list)
    """The ids, or `*` for all, of scans whose gradients are not checked against their data."""
    max_motion: float = Field(3.0, gt=0)
    """Exclude a scan that moves more than this many mm between volumes, on average."""
    streamlines: int = Field(500_000, ge=100, le=10_000_000)
    """How many to track that have both ends in a region."""
    keep_tractogram: bool = False
    """Write the streamlines, their weights and the labels to `tractograms/`: 1 MB per thousand."""

    @field_validator("gradient_axes")
    @classmethod
    def _each_axis_once(cls, text: str) -> str:
        return text if "{" in text else _axes(text)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.parcellation and self.atlas:
            raise ValueError("give either `parcellation` or `atlas`")
        if self.regions and not self.parcellation:
            raise ValueError("`regions` is the table of a `parcellation`; an atlas has its own")
        if self.tractogram and self.preprocessed is False:
            raise ValueError("a `tractogram` needs the preprocessed image that it was tracked on")
        if self.tractogram and not self.tractogram.lower().endswith((".tck", ".trk", ".trx")):
            raise ValueError("a `tractogram` must be a .tck, .trk or .trx file")
        return self

    def locate(self, context: Context) -> Located:
        located, problems = Located({}), Problems()
        with problems.gather():
            located = self._locate_scans(context)
        located.settings["options"] = self.model_dump(include={"streamlines", "max_motion"})
        located.settings["keep_tractogram"] = self.keep_tractogram
        located.regions = 100
        with problems.gather():
            self._locate_regions(context, located)
        problems.raise_any()
        located.connectomes = ["", "count", "length", "fa"]
        located.folders = ["qc/pictures", *["tractograms"] * self.keep_tractogram]
        located.measures = list(MEASURES)
        has_t1w = any("t1w" in scan for scan in located.scans.values())
        registers = has_t1w or not self.parcellation
        located.seconds = (40 if registers else 4) + 3e-4 * self.streamlines
        return located

    def methods(self) -> str:
        corrected = (
            "Raw diffusion images were denoised (Veraart 2016) and corrected for motion and eddy "
            "currents, with the gradients rotated; where there was a T1w image, susceptibility "
            "distortion was reduced by registration to it (ANTs; Avants 2008). "
        )
        tracked = (
            f"DIPY (Garyfallidis 2014) tracked {self.streamlines:,} probabilistic streamlines on "
            "fibre orientations from constrained spherical deconvolution (Tournier 2007; Jeurissen "
            "2014). "
        )
        return (
            corrected * (not self.preprocessed and not self.tractogram)
            + tracked * (not self.tractogram)
            + "Streamlines were weighted by a non-negative fit of the stick-zeppelin-ball model "
            "(Daducci 2015), and each edge was its bundle's cross-section (Schiavi 2020)."
        )

    def _locate_scans(self, context: Context) -> Located:
        found, missing = self.find_images(
            context,
            "dwi",
            "dwi",
            lambda folder: {"desc": "preproc"} if folder.pipeline == "qsiprep" else {},
        )
        refuse_folders(images.paths[0] for images in found.values())
        patterns = self.model_dump(include={"parcellation", "mask", "tractogram", "t1w"})
        patterns["t1w"] = None if self.t1w == "none" else self.t1w
        others = {key: find_companion(context, patterns[key], found, missing) for key in patterns}
        located = Located({}, missing)
        others["lesion"] = find_lesion_masks(context, self.lesion, found, located.warnings)
        axes = fill(self.gradient_axes, context.people)
        for scan_id, images in found.items():
            own = {key: paths[scan_id] for key, paths in others.items() if scan_id in paths}
            try:
                # These are each scan's own, so that mending one scan redoes no other.
                located.scans[scan_id] = self._describe(images, own) | {
                    "gradient_axes": _axes(axes[scan_id] or ""),
                    "check_gradients": not {scan_id, "*"} & set(self.trust_gradients),
                }
            except ScanRejected as reason:
                missing[scan_id] = str(reason)
            except ValueError as error:
                raise StudyError(f"gradient_axes, for {scan_id}: {error}.") from None
        if split := [scan_id for scan_id, scan in located.scans.items() if scan["unused"]]:
            located.warnings.append(
                f"{some(split)}: runs that differ in phase encoding, timing or name are not "
                f"joined, so {some(located.scans[split[0]]['unused'])} is not used. Choose with "
                "`entities`, or let QSIPrep combine them."
            )
        return located

    def _describe(self, images: Images, files: dict[str, Path]) -> dict[str, Any]:
        runs, unused = choose_runs(images)
        named_preprocessed = "desc-preproc" in runs[0].image.name
        from_qsiprep = named_preprocessed and (
            beside(runs[0].image, ".b").exists()
            or (images.folder is not None and images.folder.pipeline == "qsiprep")
        )
        aligned = False
        if self.t1w is None:
            t1w = _freesurfer_t1w(files.get("parcellation"))
            if t1w is None and (t1w := _bids_t1w(images, runs[0], from_qsiprep)):
                aligned = from_qsiprep
            files = files | ({"t1w": t1w} if t1w else {})
        triples = [(run.image, run.bval, run.bvec) for run in runs]
        preprocessed = named_preprocessed if self.preprocessed is None else self.preprocessed
        return {
            "runs": [list(map(stamp, triple)) for triple in triples],
            **{key: stamp(path) for key, path in files.items()},
            "phase_encoding": self.phase_encoding or runs[0].phase_encoding,
            "preprocessed": preprocessed or bool(self.tractogram),
            "fsl_gradients": not from_qsiprep,
            "t1w_aligned": aligned,
            "unused": [path.name for path in unused],
        }

    def _locate_regions(self, context: Context, located: Located) -> None:
        if self.regions:
            table = read_regions(context.paths.existing(self.regions))
            ids = list(map(int, table.ids or range(1, len(table.names) + 1)))
            located.settings["regions"] = {"id": ids, "name": table.names}
            located.settings["coordinates"] = table.coordinates
            located.regions = len(ids)
        elif not self.parcellation:
            atlas = located.settings["atlas"] = locate_atlas(self.atlas or "conn132", context)
            located.regions, located.setup = atlas["count"], atlas_setup(atlas)


def _axes(text: str) -> str:
    axes = list("xyz") if is_missing(text) else text.replace(" ", "").lower().split(",")
    if sorted(axis.removeprefix("-") for axis in axes) != ["x", "y", "z"]:
        raise ValueError('name x, y and z once each, as in "-x,y,z" or "y,x,z"')
    return ",".join(axes)


def _freesurfer_t1w(parcellation: Path | None) -> Path | None:
    """The image that FreeSurfer parcellated, which need not be the BIDS folder's."""
    if parcellation is None or parcellation.suffix != ".mgz":
        return None
    return next(filter(Path.is_file, map(parcellation.with_name, FREESURFER_T1W)), None)


def _bids_t1w(images: Images, run: Run, from_qsiprep: bool) -> Path | None:
    if images.folder is None:
        return None
    scan = images.files[images.paths.index(run.image)]
    # Older QSIPrep names the space T1w on the diffusion image, and leaves it off the T1w.
    space = scan.entities.get("space") if from_qsiprep else None
    for entities in {"space": space, "part": None}, {"space": None, "part": "mag"}, {"space": None}:
        if t1w := images.folder.nearest(scan, "anat", "T1w", entities):
            return t1w.path
    return None


INPUT = DwiInput
