"""BOLD images: raw, from fMRIPrep, or otherwise in the atlas's space."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import PrivateAttr, model_validator

from scan2marker.errors import Problems, StudyError
from scan2marker.io.confounds import has_motion, read_confounds
from scan2marker.io.numbers import as_number
from scan2marker.study.atlas_source import AtlasSetting, OwnAtlas, atlas_setup, locate_atlas
from scan2marker.study.bold_files import RunChoice, bids_scan, preprocessed_entities, run_settings
from scan2marker.study.bold_methods import FMRIPREP, describe_raw, describe_signals
from scan2marker.study.bold_resemblance import Resemblance
from scan2marker.study.bold_steps import BoldSteps
from scan2marker.study.denoising import Denoising
from scan2marker.study.files import fill, stamp
from scan2marker.study.inputs.base import Context, FunctionalInput, Located
from scan2marker.study.scan_files import Images, find_companion, find_lesion_masks

MEASURES = ["volumes", "volumes_kept", "degrees_of_freedom", "tsnr", "mean_coverage"]


class BoldInput(BoldSteps, RunChoice, FunctionalInput):
    """Resting or task BOLD images. A person's runs are cleaned one by one and then joined."""

    batch_size = 1
    recipe = (*FunctionalInput.recipe, "denoise", "smoothing", "registration", "min_coverage")
    motion = "mean_fd"
    worst_first = "mean_fd"

    kind: Literal["bold"]
    atlas: AtlasSetting = "conn132"
    """An atlas's name, or your own as `{image: ..., regions: ...}`."""
    space: str | None = None
    """Of fMRIPrep's images. By default MNI152NLin6Asym, or else another MNI152."""
    preprocessed: bool | None = None
    """Whether the images of `path` are realigned and in the atlas's space. By default they are
    when there are `confounds`, a `mask`, or an atlas of your own and no `t1w` or `lesion`."""
    confounds: str | None = None
    """Each preprocessed image's table of nuisance signals, or SPM's or FSL's motion file."""
    mask: str | None = None
    """Each preprocessed image's brain mask."""
    t1w: str | None = None
    """Each raw scan's T1-weighted image, or `none` to pass over those in a BIDS folder."""
    lesion: str | None = None
    """A lesion mask, for those raw scans that have one: on the T1w, or without one on the BOLD."""
    tr: float | str | None = None
    """Seconds between volumes, or a `{column}` of them. By default from sidecar, then header."""
    resemblance: Resemblance | None = None
    """Song's features: how like a healthy network each region's connectivity map is."""

    _steps_in_words: str = PrivateAttr("")

    @model_validator(mode="after")
    def _settings_fit_the_source(self) -> Self:
        if self.path and (self.task or self.runs or self.space):
            raise ValueError("`task`, `runs` and `space` go with `bids`, not with `path`")
        if self.bids and (self.confounds or self.mask or self.preprocessed is not None):
            raise ValueError("`confounds`, `mask` and `preprocessed` go with `path`")
        if self.path and self._path_is_raw and (self.confounds or self.mask):
            raise ValueError("`confounds` and `mask` are for preprocessed images")
        if self.path and not self._path_is_raw and (self.t1w or self.lesion):
            raise ValueError("`t1w` and `lesion` are for raw images")
        return self

    @property
    def _path_is_raw(self) -> bool:
        if self.preprocessed is not None:
            return not self.preprocessed
        own = isinstance(self.atlas, OwnAtlas) and not (self.t1w or self.lesion)
        return not (self.confounds or self.mask or own)

    def locate(self, context: Context) -> Located:
        problems = Problems()
        with problems.gather("atlas"):
            atlas = locate_atlas(self.atlas, context)
        with problems.gather():
            space = self.space or self.entities.get("space")
            found, missing = self.find_runs(
                context, "bold", lambda folder: preprocessed_entities(folder, space)
            )
            scans, warnings = self._scans(context, found, missing)
        problems.raise_any()
        if not scans:
            return Located({}, missing)

        raw = [scan for scan in scans.values() if scan["raw"]]
        table = next(filter(None, (scan["runs"][0]["confounds"] for scan in scans.values())), None)
        columns = read_confounds(Path(table["path"])) if table else {}
        motion = bool(raw) or has_motion(columns)
        denoising = self.denoise or self._usual_denoising(bool(raw), columns)
        steps = self.model_dump(include=set(BoldSteps.model_fields))
        steps["denoise"] = denoising.model_dump()
        sentences = [FMRIPREP] * bool(self.bids and len(raw) < len(scans))
        if raw:
            t1w, lesion = (any(scan[key] for scan in raw) for key in ("t1w", "lesion"))
            sentences.append(describe_raw(self, t1w, lesion))
        sentences.append(describe_signals(self, atlas["named"], denoising))
        self._steps_in_words = " ".join(sentences)
        resemblance = self.resemblance and self.resemblance.locate(context, found)
        assumed = (
            bool(self.path) and self.preprocessed is None and not (self.confounds or self.mask)
        )
        job = {"steps": steps, "seed_maps": bool(resemblance), "assumed": assumed}
        size = sum(path.stat().st_size for path in next(iter(found.values())).paths)
        return Located(
            scans,
            missing,
            settings={"atlas": atlas, "job": job, "resemblance": resemblance},
            timeseries=True,
            connectomes=[""],
            regions=atlas["count"],
            own_tables={"resemblance": atlas["count"]} if resemblance else {},
            left_out={"resemblance": resemblance["left_out"]} if resemblance else {},
            folders=["qc/pictures"],
            outputs=["qc/coverage/{input}.tsv"] + ["qc/motion/{input}.png"] * motion,
            measures=MEASURES + ["mean_fd", "max_fd"] * motion + ["dice"] * bool(raw),
            setup=atlas_setup(atlas),
            warnings=warnings,
            seconds=16 + 1e-7 * size if raw else 4 + 5e-9 * size,
        )

    def refuse_own_reference(self) -> None:
        if self.resemblance and self.resemblance.reference:
            raise StudyError(
                "resemblance.reference would make other templates than the model's. Give the "
                'training study\'s, as templates: "RESULTS/templates/INPUT/{network}.nii.gz".'
            )

    def methods(self) -> str:
        resemblance = self.resemblance and (
            " Resemblance was the correlation of each region's seed map with its network's T map, "
            f"where |T| > {self.resemblance.threshold:g} (Song 2018)."
        )
        return f"{self._steps_in_words} {super().methods()}{resemblance or ''}"

    def _usual_denoising(self, raw: bool, columns: dict[str, Any]) -> Denoising:
        """Preprocessed images with no confounds may be clean already, and are only detrended."""
        if raw or self.bids or any(name.startswith("a_comp_cor") for name in columns):
            return Denoising(strategy="conn")
        if self.confounds:
            return Denoising(strategy="table", fd_threshold=0.9 if has_motion(columns) else None)
        return Denoising(strategy="none", detrend=True)

    def _scans(
        self, context: Context, found: dict[str, Images], missing: dict[str, str]
    ) -> tuple[dict[str, Any], list[str]]:
        t1w = None if self.t1w == "none" else self.t1w
        confounds, masks, t1ws = (
            find_companion(context, pattern, found, missing)
            for pattern in (self.confounds, self.mask, t1w)
        )
        warnings: list[str] = []
        lesions = find_lesion_masks(context, self.lesion, found, warnings)
        trs = fill(str(self.tr or ""), context.people)
        scans = {}
        for name, images in found.items():
            tr = as_number(text) if (text := trs[name]) else None
            if text and not tr:
                raise StudyError(f"tr: {text!r} is not a number of seconds, for {name}.")
            if images.folder:
                scan = bids_scan(images, tr, use_t1w=self.t1w is None)
            else:
                run = run_settings(images, 0, tr, confounds.get(name), masks.get(name))
                own_image = isinstance(self.atlas, OwnAtlas) and bool(self.atlas.image)
                scan = {"runs": [run], "raw": self._path_is_raw, "t1w": None}
                scan["in_mni"] = self._path_is_raw or not own_image
            if isinstance(self.atlas, str) and not scan["in_mni"]:
                raise StudyError(f"space: {self.atlas} lies in MNI152 space. Give your own atlas.")
            scan["t1w"] = stamp(t1ws[name]) if name in t1ws else scan["t1w"]
            scans[name] = scan | {"lesion": stamp(lesions[name]) if name in lesions else None}
        return scans, warnings + _warnings(scans)


def _warnings(scans: dict[str, Any]) -> list[str]:
    """Scans that are treated differently can differ for that reason alone."""
    raw = [scan for scan in scans.values() if scan["raw"]]
    counts = {
        "are raw, and the others preprocessed": (len(raw), len(scans)),
        "have a T1w; the others are registered directly": (
            sum(bool(s["t1w"]) for s in raw),
            len(raw),
        ),
    }
    return [f"{n} of {of} scans {words}" for words, (n, of) in counts.items() if 0 < n < of]


INPUT = BoldInput
