"""A person's BOLD runs in a BIDS folder, and the files that go with each."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import Field

from scan2marker.errors import StudyError, some
from scan2marker.study.bids import NIFTI, BidsFile, BidsFolder, Entities, differing_entities, label
from scan2marker.study.bold_steps import PLAUSIBLE_TR
from scan2marker.study.conditions import Values
from scan2marker.study.files import stamp
from scan2marker.study.inputs.base import Context
from scan2marker.study.scan_files import Images, ScanFiles, refuse_folders

# Images that differ in these alone are one person's runs.
REPEATS = ("run", "dir")
ACQUISITION = ("ses", "task", "acq", "ce", "rec", "dir", "run")
# The named atlases were drawn in the first.
SPACES = ("MNI152NLin6Asym", "MNI152NLin2009cAsym")


class RunChoice(ScanFiles):
    task: str | None = None
    """The BIDS task. Needed where there are several; `*` lets it differ between people."""
    runs: Values = Field(default_factory=list)
    """The BIDS runs to use; by default all."""

    def find_runs(
        self,
        context: Context,
        suffix: str,
        wanted: Callable[[BidsFolder], Entities],
        extensions: tuple[str, ...] = NIFTI,
    ) -> tuple[dict[str, Images], dict[str, str]]:
        """As `find_images`, with just the runs that may be joined."""
        task = {"task": self.task} if self.task not in (None, "*") else {}
        found, missing = self.find_images(
            context, "func", suffix, lambda folder: {**wanted(folder), **task}, extensions
        )
        if self.path:
            refuse_folders(images.paths[0] for images in found.values())
            return found, missing
        kept, tasks = {}, {}
        for name, images in found.items():
            if files := _runs_among(images.files, self.runs):
                kept[name] = Images([file.path for file in files], files, images.folder)
                tasks[files[0].entities.get("task", "none")] = name
            else:
                missing[name] = f"no run {some(self.runs)} in {images.files[0].folder}"
        if len(tasks) > 1 and self.task != "*":
            listed = some(f"{name} did {done}" for done, name in tasks.items())
            raise StudyError(
                f'the scans are of different tasks: {listed}. Set `task`, or `task: "*"`.'
            )
        return kept, missing


@cache
def preprocessed_entities(folder: BidsFolder, space: str | None) -> Entities:
    """One space and one resolution for a whole fMRIPrep folder, from the first who has images."""
    if folder.pipeline == "raw":
        return {}
    for subject in sorted(folder.subjects):
        files = folder.find(subject, "func", "bold", {"desc": "preproc"})
        offered = sorted({file.entities.get("space", "(native)") for file in files})
        wanted = [space] if space else [*SPACES, *(s for s in offered if s.startswith("MNI152"))]
        if chosen := next((name for name in wanted if name in offered), None):
            sizes = {f.entities.get("res") for f in files if f.entities.get("space") == chosen}
            return {"desc": "preproc", "space": chosen, "res": min(sizes, key=_preference)}
        if files:
            raise StudyError(
                f"{folder.root}: has images in the spaces {some(offered)}, but none in "
                f"{space or 'an MNI152 space'}. Add it to fMRIPrep's --output-spaces, or set "
                "`space` and give an atlas in that space."
            )
    raise StudyError(f"{folder.root}: holds derivatives, but no *_desc-preproc_bold.nii.gz.")


def _runs_among(files: list[BidsFile], wanted: list[str]) -> list[BidsFile]:
    """The files to combine; any other difference between them must be settled by the user."""
    numbers = {label("run", run) for run in wanted}
    files = [
        file
        for file in files
        if file.entities.get("part", "mag") == "mag"
        and (not numbers or file.entities.get("run") in numbers)
    ]
    # XCP-D may write the runs once more, joined, under a name without `run`.
    for key in REPEATS:
        files = [f for f in files if key in f.entities or f.suffix == "bold"] or files
    for key, values in differing_entities(files).items():
        if key not in REPEATS:
            setting = f"task: {values[0]}" if key == "task" else f"entities: {{{key}: {values[0]}}}"
            raise StudyError(
                f"{files[0].folder}: its images differ in {key} ({some(values)}). "
                f"Choose one, as in `{setting}`."
            )
    return files


def bids_scan(images: Images, tr: float | None, use_t1w: bool) -> dict[str, Any]:
    """What a job needs of one person in a raw or an fMRIPrep folder."""
    folder, first = images.folder, images.files[0]
    assert folder
    raw = folder.pipeline == "raw"
    runs = []
    for index, file in enumerate(images.files):
        confounds = mask = None
        if not raw:
            tables = ("timeseries", "regressors")
            confounds = of_same_run(folder, file, tables, {"desc": "confounds"}, (".tsv",))
            grid = {key: file.entities.get(key) for key in ("space", "res")}
            mask = of_same_run(folder, file, ("mask",), {"desc": "brain", **grid})
        runs.append(run_settings(images, index, tr, confounds, mask))
    t1w = folder.nearest(first, "anat", "T1w") if raw and use_t1w else None
    in_mni = raw or first.entities["space"].startswith("MNI152")
    return {"runs": runs, "raw": raw, "in_mni": in_mni, "t1w": t1w and stamp(t1w.path)}


def run_settings(
    images: Images, index: int, tr: float | None, confounds: Path | None, mask: Path | None
) -> dict[str, Any]:
    """The fields of `bold.run.RunFiles`, with each file as its stamp."""
    files = {"path": images.paths[index], "confounds": confounds, "mask": mask}
    times = _timing(images.paths[index], images.sidecar(index), tr)
    return {key: file and stamp(file) for key, file in files.items()} | times


def of_same_run(
    folder: BidsFolder,
    run: BidsFile,
    suffixes: tuple[str, ...],
    entities: Entities,
    extensions: tuple[str, ...] = NIFTI,
) -> Path | None:
    """Never another run's file, as the nearest one might be."""
    wanted = {key: run.entities.get(key) for key in ACQUISITION} | dict(entities)
    subject = run.entities.get("sub", "")
    files = [f for end in suffixes for f in folder.find(subject, "func", end, wanted, extensions)]
    return files[0].path if files else None


def _timing(path: Path, sidecar: dict[str, Any], tr: float | None) -> dict[str, Any]:
    """A run's TR and slice timing. `tr` is the study file's, which wins."""
    tr = tr or sidecar.get("RepetitionTime")
    low, high = PLAUSIBLE_TR
    if tr is not None and not (_is_number(tr) and low <= tr <= high):
        raise StudyError(
            f"{path}: a TR of {tr!r} is implausible. Give it as a number of seconds, or set `tr`."
        )
    onsets = sidecar.get("SliceTiming") or []
    direction = sidecar.get("SliceEncodingDirection", "k")
    numbers = isinstance(onsets, list) and all(map(_is_number, onsets))
    if not numbers or direction not in ("i", "j", "k", "i-", "j-", "k-"):
        raise StudyError(f"{path}: its sidecar's slice timing is not as BIDS has it. Mend it.")
    return {"tr": tr, "slice_timing": onsets, "slice_direction": direction}


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 1e9


def _preference(resolution: str | None) -> tuple[bool, str]:
    return resolution != "2", resolution or ""
