"""What image studies cost beside their computing: a job on a tiny scan, `check`, and a dry run."""

from timing import process_seconds  # isort: skip

import re
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from scan2marker.simulate import demo_images
from scan2marker.simulate.demo import Patient

SOURCES = {
    "bold": "bids: data, atlas: song22",
    "dwi": "bids: data, parcellation: data/parcellation.nii.gz, streamlines: 2000",
    "pet": "path: 'data/sub-{participant_id}.nii.gz', units: suv",
}


def run(folder, people, *arguments):
    (folder / "people.tsv").write_text("\n".join(["participant_id", *map(str, range(people))]))
    shutil.rmtree(folder / "results", ignore_errors=True)
    return process_seconds([sys.executable, "-m", "scan2marker", *arguments], folder)[1]


def link_copies(data, people):
    for file in [path for path in data.rglob("sub-0*") if path.is_file()]:
        for number in range(1, people):
            copy = data / str(file.relative_to(data)).replace("sub-0", f"sub-{number}")
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.hardlink_to(file)


for kind, source in SOURCES.items():
    with TemporaryDirectory() as name:
        folder = Path(name)
        patient = Patient("0", responds=True, traits={kind: 0.0}, stops_early=False, seed=99)
        demo_images.WRITERS[kind](folder / "data", patient)
        study = f"name: s\nparticipants: people.tsv\ninputs:\n  x: {{kind: {kind}, {source}}}\n"
        (folder / "s.yaml").write_text(study)
        times = []
        for _ in range(3):  # the first may compile
            run(folder, 1, "s.yaml", "--cores", "1", "qc/scans/x.tsv")
            (log,) = folder.glob("results/s/logs/*/x/*.log")
            times.append(float(re.search(r"Took (\S+)", log.read_text())[1]))
        print(f"{kind}: a job takes {min(times):.1f} CPU s", flush=True)
        link_copies(folder / "data", 10_000)
        for people in 1000, 10_000:
            check, dry = run(folder, people, "check", "s.yaml"), run(folder, people, "s.yaml", "-n")
            print(f"    {people} scans: check {check:.1f}, dry run {dry:.1f}", flush=True)
