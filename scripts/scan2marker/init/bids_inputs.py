"""The inputs that a raw BIDS folder, its derivatives, or a BIDS app's outputs offer."""

from pathlib import Path

from scan2marker.init.draft import ATLAS, InputDraft, Shown, line, one_of, quoted
from scan2marker.study.bids import BidsFile, BidsFolder, differing_entities

# For each kind: the input's name, the BIDS datatype, and the pipeline that preprocesses it.
KINDS = {
    "bold": ("fmri", "func", "fmriprep"),
    "dwi": ("tracts", "dwi", "qsiprep"),
    "pet": ("lesion", "pet", "raw"),
}
# The input itself joins or chooses among images that differ in these.
SETTLED = {"bold": ("run", "dir", "part", "space", "res", "cohort"), "pet": ()}


def bids_folders(root: Path) -> list[BidsFolder]:
    places = [root, *sorted(root.glob("derivatives/*/")), *sorted(root.glob("*prep*/"))]
    places += sorted(root.glob("xcp*/"))
    return [BidsFolder(place) for place in places if any(place.glob("sub-*/"))]


def bids_inputs(folders: list[BidsFolder], shown: Shown) -> tuple[list[InputDraft], list[str]]:
    """The inputs, and the subjects who have any. XCP-D's series are preferred to preprocessed
    images, and those to raw ones."""
    drafts, subjects = [], set[str]()
    for folder in folders:
        found = {s: folder.find(s, "func", "timeseries", {}, (".tsv",)) for s in folder.subjects}
        parcellated = {s: [f for f in files if _atlas(f)] for s, files in found.items()}
        if scans := {subject: files for subject, files in parcellated.items() if files}:
            atlases = sorted({_atlas(file) for files in scans.values() for file in files})
            lines = [
                line("bids", quoted(shown(folder.root))),
                one_of("atlas", atlases, "the atlas"),
            ]
            lines += _choices("xcpd", list(scans.values()))
            drafts.append(InputDraft("xcpd", "xcpd", len(scans), lines))
            subjects.update(scans)
    has_series = bool(drafts)
    for kind, (name, datatype, pipeline) in KINDS.items():
        usable = [f for wanted in (pipeline, "raw") for f in folders if f.pipeline == wanted]
        for folder in usable:
            wanted = {} if folder.pipeline == "raw" else {"desc": "preproc"}
            found = {s: folder.find(s, datatype, kind, wanted) for s in sorted(folder.subjects)}
            if scans := {subject: files for subject, files in found.items() if files}:
                lines = [line("bids", quoted(shown(folder.root)), f"{folder.pipeline} images")]
                lines += _choices(kind, list(scans.values())) + [ATLAS] * (kind != "pet")
                drafts.append(
                    InputDraft(name, kind, len(scans), lines, has_series and kind == "bold")
                )
                subjects.update(scans)
                break
    return drafts, [f"sub-{subject}" for subject in sorted(subjects)]


def _atlas(file: BidsFile) -> str:
    return file.entities.get("seg") or file.entities.get("atlas", "")


def _choices(kind: str, scans: list[list[BidsFile]]) -> list[str]:
    """What tells one person's images apart, and so must be chosen."""

    def values(key: str) -> list[str]:
        return sorted({f.entities[key] for files in scans for f in files if key in f.entities})

    lines = []
    tasks = values("task") if kind in ("bold", "xcpd") else []
    if "rest" in tasks:
        scans = [[file for file in files if file.entities.get("task") == "rest"] for files in scans]
        tasks = ["rest"]
    if tasks:
        lines.append(one_of("task", tasks, "the task"))
    keys = dict.fromkeys(key for files in scans for key in differing_entities(files))
    if "ses" in keys:
        lines.append(one_of("session", values("ses"), "the session"))
        if kind == "pet":
            lines.append(line("# followup", "{session: LATER}", "adds the change between the two"))
    if kind in SETTLED and (rest := [k for k in keys if k not in ("ses", "task", *SETTLED[kind])]):
        lines += ["entities:", *(f"  {one_of(key, values(key), 'which images')}" for key in rest)]
    return lines
